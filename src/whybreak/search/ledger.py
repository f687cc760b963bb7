"""The evidence: every outcome so far, and the trials still running.

A set of differences is an int, with bit i set for difference i.
"""

from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple, TypeAlias, TypeVar

from whybreak.model.outcome import Outcome, Purpose

T = TypeVar("T")


class Trial(NamedTuple):
    """One run of the good setup plus the differences in `mask`."""

    mask: int
    purpose: Purpose
    attempt: int = 0


Strategy: TypeAlias = Generator[list[Trial], None, T]
"""Yields the trials that it wants now, best first, and reads the ledger again whenever it is resumed."""


def mask_of(indices: Iterable[int]) -> int:
    """The set that holds these differences."""
    wanted = list(indices)
    packed = bytearray(max(wanted, default=0) // 8 + 1)
    for index in wanted:
        packed[index >> 3] |= 1 << (index & 7)
    return int.from_bytes(packed, "little")


def indices_of(mask: int) -> list[int]:
    """The differences in a set, in order."""
    return [index for index, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"]


def within(inner: int, outer: int) -> bool:
    """Whether one set is a subset of another."""
    return inner & outer == inner


class Ledger:
    """Outcomes by set of differences. Their order of arrival does not matter."""

    def __init__(self) -> None:
        self._runs: dict[int, dict[Trial, Outcome]] = {}
        self.running: set[Trial] = set()
        self.width = 1
        """How many trials can be running at once."""
        self.flaky = False
        """Whether one set has both passed and shown the bug."""

    def record(self, trial: Trial, outcome: Outcome) -> None:
        runs = self._runs.setdefault(trial.mask, {})
        runs[trial] = outcome
        self.running.discard(trial)
        self.flaky |= {Outcome.PASS, Outcome.BUG} <= set(runs.values())

    def __iter__(self) -> Iterator[tuple[int, Outcome]]:
        for mask, runs in self._runs.items():
            for outcome in runs.values():
                yield mask, outcome

    def outcomes(self, mask: int, purpose: Purpose | None = None) -> list[Outcome]:
        runs = self._runs.get(mask, {})
        return [outcome for trial, outcome in runs.items() if purpose in (None, trial.purpose)]

    def verdict(self, mask: int) -> Outcome | None:
        """The most telling outcome that a set has had, or None if it never ran."""
        seen = self.outcomes(mask)
        telling = (Outcome.BUG, Outcome.PASS, Outcome.OTHER, Outcome.UNJUDGED)
        return next((outcome for outcome in telling if outcome in seen), None)

    def sets(self, *verdicts: Outcome) -> list[int]:
        """The sets with one of these verdicts."""
        return [mask for mask in self._runs if self.verdict(mask) in verdicts]

    def missing(self, mask: int, purpose: Purpose, count: int) -> list[Trial]:
        """The trials that would bring a set to `count` runs for a purpose."""
        done = self._runs.get(mask, {})
        lacking = count - len(self.outcomes(mask, purpose))
        trials = (Trial(mask, purpose, attempt) for attempt in range(count))
        return [trial for trial in trials if trial not in done][: max(lacking, 0)]

    def another(self, mask: int, purpose: Purpose, count: int = 1) -> list[Trial]:
        """Trials for `count` more runs of a set."""
        return self.missing(mask, purpose, len(self.outcomes(mask, purpose)) + count)

    def obtain(self, mask: int, purpose: Purpose, count: int = 1) -> Strategy[Outcome | None]:
        """Have a set run `count` times for a purpose, and give its verdict."""
        while trials := self.missing(mask, purpose, count):
            yield trials
        return self.verdict(mask)
