"""Where in an ordered pool the last member of the cause probably lies.

A cause of k members has the prior `size(k) * product of its weights / e_k`, where e_k sums that product
over all sets of k. So the chance that the members still missing all lie in a prefix is a sum of
elementary symmetric polynomials of that prefix's weights, and one pass gives it for every prefix.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from operator import mul
from typing import NamedTuple

BLIND_SIZES = (0.33, 0.25, 0.17, 0.09, 0.08, 0.03)
"""The chance of a cause of 1, 2, 3... members when nothing is known. Each further size halves it."""
HINTED_SIZES = (0.66, 0.22, 0.08, 0.025, 0.01)
TRUST = 0.66
"""The share of belief that follows the hints. Wrong ones cost at most log2(1 / (1 - TRUST)) runs."""
LOOKAHEAD = 7


def size_prior(sizes: Sequence[float], size: int) -> float:
    if size == 0:
        return 0.0
    return sizes[size - 1] if size <= len(sizes) else sizes[-1] * 0.5 ** (size - len(sizes))


def symmetric_sums(weights: Sequence[float], degree: int) -> list[list[float]]:
    """`result[k][i]` sums the products of all k of the first i weights."""
    sums = [[1.0] * (len(weights) + 1)]
    for _ in range(degree):
        sums.append(list(accumulate(map(mul, weights, sums[-1]), initial=0.0)))
    return sums


@dataclass(frozen=True)
class _View:
    share: float
    sizes: Sequence[float]
    weights: Mapping[int, float]


class Chances(NamedTuple):
    within: list[float]
    """For each i from 0 to the pool's length, that the members found and the pool's first i hold the cause."""
    alone: list[float]
    """For each of the pool, that it is the only member still missing."""


class Belief:
    """A mixture of two views of a pool: one that follows the weights, and one that ignores them."""

    def __init__(self, weights: Mapping[int, float]) -> None:
        total = sum(weights.values())
        blind = dict.fromkeys(weights, 1 / max(len(weights), 1))
        if len(set(weights.values())) <= 1:
            self._views = [_View(1.0, BLIND_SIZES, blind)]
        else:
            hinted = {unit: weight / total for unit, weight in weights.items()}
            self._views = [_View(TRUST, HINTED_SIZES, hinted), _View(1 - TRUST, BLIND_SIZES, blind)]

    def weigh(self, found: Sequence[int], pool: Sequence[int]) -> Chances:
        within, alone = [0.0] * (len(pool) + 1), [0.0] * len(pool)
        for view in self._views:
            whole = [sums[-1] for sums in symmetric_sums([*view.weights.values()], len(found) + LOOKAHEAD)]
            known = view.share * prod(view.weights[unit] for unit in found)
            weights = [view.weights[unit] for unit in pool]
            for more, sums in enumerate(symmetric_sums(weights, LOOKAHEAD)):
                size = len(found) + more
                if whole[size]:
                    scale = known / whole[size] * size_prior(view.sizes, size)
                    within = [chance + scale * part for chance, part in zip(within, sums, strict=True)]
                    if more == 1:
                        alone = [chance + scale * weight for chance, weight in zip(alone, weights, strict=True)]
        # A floor keeps every position possible, also where a huge cause makes the products vanish.
        floor = (within[-1] or 1.0) * 1e-6 / len(within)
        return Chances([chance + floor * (index + 1) for index, chance in enumerate(within)], alone)
