"""Which set is the cause, when every run is only noisy evidence.

The bug shows at one unknown rate in trials that hold the cause, and at another in the rest. Both rates
are integrated out, so a set's likelihood depends only on how many bugs and passes it covers.

Sets are grown one member at a time. Where there are too many to extend them all, a sample is extended and
stands for the rest (priority sampling), which keeps the total belief unbiased.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, lgamma
from random import Random

from whybreak.search.belief import TRUST, size_prior, symmetric_sums
from whybreak.search.ledger import indices_of
from whybreak.search.space import Space

SIZES = (0.45, 0.3, 0.14, 0.06, 0.03, 0.02)
WITH_CAUSE = (2.5, 1.2)
"""Beta priors on the rate of the bug."""
WITHOUT_CAUSE = (0.4, 5.0)
REGARDLESS = (1.0, 1.0)
RANDOM = 0.7
"""The prior odds that the bug shows at one rate whatever the setup."""
SCEPTICISM = 10
"""A blame must beat those odds this many times over, since the search looks again after every run."""
EFFORT = 900
"""About how many sets of each size are weighed."""


@cache
def _log_chance(bugs: int, passes: int, prior: tuple[float, float]) -> float:
    a, b = prior
    whole = lgamma(a + b) - lgamma(a) - lgamma(b)
    return whole + lgamma(a + bugs) + lgamma(b + passes) - lgamma(a + b + bugs + passes)


@dataclass(frozen=True)
class Posterior:
    """Probabilities that sum to one."""

    causes: list[tuple[tuple[int, ...], float]]
    best: tuple[int, ...]
    confidence: float
    """The probability of `best`, on the cautious side."""
    doubt: float
    """The part of what `confidence` lacks that is down to the bug perhaps showing at random."""
    random: float
    """That the bug shows at one rate whatever the setup."""
    absent: float
    """That no cause lies among these differences."""


def weigh(space: Space, units: Sequence[int], runs: Sequence[tuple[int, bool]], absent: float) -> Posterior:
    """The posterior after `runs` (a set, and whether it showed the bug), given a prior for there being no cause."""
    covers = dict.fromkeys(units, 0)
    buggy = 0
    for position, (mask, bug) in enumerate(runs):
        buggy |= bug << position
        for index in indices_of(mask):
            if index in covers:
                covers[index] |= 1 << position
    bugs, passes = buggy.bit_count(), len(runs) - buggy.bit_count()
    origin = _log_chance(bugs, passes, REGARDLESS)

    @cache
    def likelihood(covered: int, hits: int) -> float:
        inside = _log_chance(hits, covered - hits, WITH_CAUSE)
        outside = _log_chance(bugs - hits, passes - covered + hits, WITHOUT_CAUSE)
        return exp(min(inside + outside - origin, 600))

    total = sum(map(space.weight, units))
    prior = {unit: TRUST * space.weight(unit) / total + (1 - TRUST) / len(units) for unit in units}
    alone = {u: prior[u] * likelihood(covers[u].bit_count(), (covers[u] & buggy).bit_count()) for u in units}
    ranked = [(unit, covers[unit], prior[unit]) for unit in sorted(units, key=alone.__getitem__, reverse=True)]
    sums = symmetric_sums(list(prior.values()), len(SIZES))
    dice = Random(len(runs))
    keep = max(EFFORT // len(units), 8)

    causes: list[tuple[tuple[int, ...], float]] = []
    best: tuple[int, ...] = (ranked[0][0],)
    best_mass, by_size = 0.0, []
    # A parent: its members, the next rank to add, the runs it covers, its prior, how many it stands for.
    parents: list[tuple[tuple[int, ...], int, int, float, float]] = [((), 0, (1 << len(runs)) - 1, 1.0, 1.0)]
    for size in range(1, min(len(SIZES), len(units)) + 1):
        scale = (1 - absent) * size_prior(SIZES, size) / sums[size][-1]
        children = []
        for members, first, covered, product, stands_for in parents:
            for rank, (unit, cover, weight) in enumerate(ranked[first:], first + 1):
                if space.has_requirements and space.related(unit, members):
                    continue
                cover &= covered
                mass = scale * product * weight * likelihood(cover.bit_count(), (cover & buggy).bit_count())
                children.append((mass * stands_for, (*members, unit), rank, cover, product * weight, stands_for))
                if mass > best_mass:
                    best, best_mass = children[-1][1], mass
        by_size.append(sum(child[0] for child in children))
        causes += [(child[1], child[0]) for child in children]
        if size > 2 and by_size[-1] < max(by_size) / 30:
            break  # past the likeliest size, belief only falls
        drawn = sorted(((child[0] / (1 - dice.random()), child) for child in children if child[0]), reverse=True)
        bar = drawn[keep][0] if len(drawn) > keep else 0.0
        parents = [(m, n, c, p, s * max(1.0, bar / mass)) for _, (mass, m, n, c, p, s) in drawn[:keep]]

    random = 0.0 if absent else RANDOM  # once a cause is known, having no further one says the same
    nothing = absent * likelihood(0, 0)
    whole = sum(by_size) + random + nothing
    shares = [(members, mass / whole) for members, mass in causes if mass > whole * 1e-7]
    sceptical = whole + random * SCEPTICISM
    doubt = random * (1 + SCEPTICISM) / (sceptical - best_mass or 1)
    return Posterior(shares, best, best_mass / sceptical, doubt, random / whole, nothing / whole)
