"""The runs of lines, or of any items, in which two sequences differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import NamedTuple

MOST_COMPARISONS = 100_000
"""difflib takes quadratic time or worse, so it gets only stretches whose lengths multiply to less than this."""
MOST_ROUNDS = 8


class Hunk(NamedTuple):
    """The items at `old` give way to those at `new`. Either may be empty."""

    old: range
    new: range

    def singly(self) -> list["Hunk"]:
        """The same change, one item at a time."""
        old, new = self
        return [
            Hunk(
                range(old.stop, old.stop) if one is None else range(one, one + 1),
                range(new.stop, new.stop) if other is None else range(other, other + 1),
            )
            for one, other in zip_longest(old, new)
        ]


def hunks_between(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """A patience diff: items that occur once on each side divide the work, which keeps it near linear."""
    return list(_divide(old, new, Hunk(range(len(old)), range(len(new))), MOST_ROUNDS))


def _divide(old: Sequence[Hashable], new: Sequence[Hashable], within: Hunk, rounds: int) -> Iterator[Hunk]:
    (a, b), (c, d) = ((side.start, side.stop) for side in within)
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    whole = Hunk(range(a, b), range(c, d))
    if a == b or c == d or b - a == d - c == 1:
        yield from [whole] * (a < b or c < d)
    elif rounds and (fixed := _fixed_points(old, new, whole)):
        for (i, j), (k, m) in pairwise([(a - 1, c - 1), *fixed, (b, d)]):
            if k - i > 1 or m - j > 1:
                yield from _divide(old, new, Hunk(range(i + 1, k), range(j + 1, m)), rounds - 1)
    elif (b - a) * (d - c) <= MOST_COMPARISONS:
        for tag, i, k, j, m in SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes():
            yield from [Hunk(range(a + i, a + k), range(c + j, c + m))] * (tag != "equal")
    elif b - a == d - c:
        yield from (one for one in whole.singly() if old[one.old.start] != new[one.new.start])
    else:
        yield whole


def _fixed_points(old: Sequence[Hashable], new: Sequence[Hashable], within: Hunk) -> list[tuple[int, int]]:
    """The longest run of unique items that stand in the same order on both sides."""
    olds, news = Counter(old[i] for i in within.old), Counter(new[j] for j in within.new)
    place = {new[j]: j for j in within.new if news[new[j]] == 1}
    ends: list[int] = []
    before: dict[int, tuple[int, int]] = {}  # by place in new: the place in old, and the previous of the run
    for i in within.old:
        if olds[old[i]] == 1 and (j := place.get(old[i], -1)) >= 0:
            length = bisect_left(ends, j)
            ends[length : length + 1] = [j]
            before[j] = i, ends[length - 1] if length else -1
    run, j = [], ends[-1] if ends else -1
    while j >= 0:
        run.append((before[j][0], j))
        j = before[j][1]
    return run[::-1]


class LineEdit:
    """Two versions of a file. With no hunk chosen a mix is the old one, and with all the new one, byte for byte."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self.old, self.new = old.splitlines(keepends=True), new.splitlines(keepends=True)
        self.hunks = hunks_between(self.old, self.new)

    def mix(self, chosen: Iterable[Hunk]) -> bytes:
        """The old version with some of `hunks`, or of their single lines, applied."""
        runs, position = [], 0
        for old, new in sorted(chosen, key=lambda hunk: (hunk.old.start, hunk.new.start)):
            runs += [b"".join(self.old[position : old.start]), b"".join(self.new[new.start : new.stop])]
            position = old.stop
        *before, last = [run for run in (*runs, b"".join(self.old[position:])) if run] or [b""]
        # A last line with no line end may come to stand before another.
        return b"".join(run if run.endswith((b"\n", b"\r")) else run + b"\n" for run in before) + last

    def sides(self, hunk: Hunk) -> tuple[str | None, str | None]:
        """A hunk's old and new lines as text, without the last line end. None where it has no lines."""
        old, new = (
            b"".join(lines[span.start : span.stop]).decode("utf-8", "surrogateescape") if span else None
            for lines, span in zip((self.old, self.new), hunk, strict=True)
        )
        ending = next((end for end in ("\r\n", "\n") if all((s or end).endswith(end) for s in (old, new))), "")
        return old and old.removesuffix(ending), new and new.removesuffix(ending)

    def where(self, hunk: Hunk) -> str:
        """As in `line 12` or `lines 12-14`, in the new version. Lines that it lacks are `old line 12`."""
        span = hunk.new or hunk.old
        numbers = f"line {span.stop}" if len(span) == 1 else f"lines {span.start + 1}-{span.stop}"
        return numbers if hunk.new else f"old {numbers}"

    def label(self, hunk: Hunk) -> str:
        """Where a hunk is, and then its lines as a diff marks them."""
        marked = (
            f"{mark} {line}"
            for mark, text in zip("-+", self.sides(hunk), strict=True)
            if text is not None
            for line in text.split("\n")
        )
        return "\n".join([self.where(hunk), *marked])
