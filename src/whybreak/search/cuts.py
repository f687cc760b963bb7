"""Choose where to cut a range so that each part is about as likely as the next."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

STANDS_OUT = 0.66
"""A first position with this much of a fair share is cut off alone: if it is the one, no further cut is needed."""


def choose_cuts(chances: Sequence[float], marks: Iterable[int], count: int) -> list[int]:
    """Up to `count` new positions strictly between neighbouring marks.

    `chances` is cumulative, and a mark of -1 stands before its start. Each cut goes to the gap whose
    parts are then still the likeliest.
    """

    def chance(position: int) -> float:
        return chances[position] if position >= 0 else 0.0

    shares = dict.fromkeys(pairwise(sorted(marks)), 0)
    for _ in range(count):
        roomy = [gap for gap, share in shares.items() if share < gap[1] - gap[0] - 1]
        if roomy:
            shares[max(roomy, key=lambda gap: (chance(gap[1]) - chance(gap[0])) / (shares[gap] + 1))] += 1

    cuts = []
    for (low, high), share in shares.items():
        for left in range(share, 0, -1):
            goal = chance(low) + (chance(high) - chance(low)) / (left + 1)
            last = high - left
            above = bisect_left(chances, goal, low + 1, last)
            if chance(low + 1) - chance(low) >= (goal - chance(low)) * STANDS_OUT:
                above = low + 1
            low = min({max(above - 1, low + 1), above}, key=lambda cut: (abs(chances[cut] - goal), cut))
            cuts.append(low)
    return cuts
