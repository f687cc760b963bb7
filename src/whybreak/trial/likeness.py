"""Whether a run failed in the way that another did."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from whybreak.model.signature import FailedTest, Signature

_TOKEN = re.compile(r"[\w<>]+")
_ERROR_TYPE = re.compile(r"(?:[\w$]+\.)*(\w*(?:Error|Exception|Warning|Exit))\b")
_STAND_INS = "None undefined null unset <path> <id> <redacted>"


class Likeness(IntEnum):
    NONE = 0
    LOOSE = 1
    """Most of the words are the same."""
    SIMILAR = 2
    """The same but for numbers, an echo of the setup, or a line cut short."""
    SAME = 3


class Shown(NamedTuple):
    """The failures that a run shares with the target, and how closely the closest agrees."""

    failures: tuple[str, ...]
    likeness: Likeness


class Comparer:
    def __init__(self, echoes: Iterable[str] = ()) -> None:
        """`echoes` are the names and values that differ, which a failure may repeat without being about them."""
        self._texts = list(echoes)
        self._echoes: set[str] | None = None
        self._words = lru_cache(maxsize=4096)(self._stable_words)
        self.least = Likeness.SIMILAR
        self.harmless: set[str] = set()
        """Lines that a passing run printed."""

    def _stable_words(self, line: str) -> tuple[str, ...]:
        if self._echoes is None:
            self._echoes = set(_TOKEN.findall(" ".join([*self._texts, _STAND_INS])))
        return tuple(w for w in _TOKEN.findall(line) if w not in self._echoes and not any(map(str.isdigit, w)))

    def of_lines(self, one: str, other: str) -> Likeness:
        if one == other:
            return Likeness.SAME
        shorter, longer = sorted((self._words(one), self._words(other)), key=len)
        if (shorter == longer and shorter) or (
            len(shorter) >= 4
            and longer[: len(shorter) - 1] == shorter[:-1]
            and len(longer) > len(shorter)
            and longer[len(shorter) - 1].startswith(shorter[-1])
        ):
            return Likeness.SIMILAR
        if self.least is Likeness.LOOSE and shorter and SequenceMatcher(None, shorter, longer).ratio() >= 0.5:
            return Likeness.LOOSE
        return Likeness.NONE

    def telling(self, lines: Sequence[str]) -> list[str]:
        """Without the lines that a passing run printed too, and those that only echo the setup."""
        plain = {self._words(line) for line in self.harmless} if lines else set()
        novel = [line for line in lines if line not in self.harmless and self._words(line)]
        return [line for line in novel if self._words(line) not in plain] or novel

    def headline(self, signature: Signature) -> tuple[str, ...]:
        """A signature's failures, as a person would list them."""
        if signature.hung:
            return ("The command hangs.",)
        weak = self.telling(signature.raised) or self.telling(signature.errors) or self.telling(signature.lines)[-1:]
        return tuple(map(_describe, signature.tests)) or tuple(weak) or (f"Exit status {signature.status}.",)

    def shown(self, target: Signature, run: Signature) -> Shown | None:
        """None if a failed run shows none of the target's failures."""
        if target.hung or run.hung:
            return Shown(self.headline(run), Likeness.SAME) if target.hung == run.hung else None
        if target.tests and run.tests:
            return self._best(self._shared_tests(target.tests, run.tests))
        same_status = target.status in (None, run.status)
        killed = max(target.status or 0, run.status or 0) > 128
        for tier in ("raised", "errors", "lines"):
            wanted, seen = self.telling(getattr(target, tier)), self.telling(getattr(run, tier))
            if wanted and seen:
                shared = self._shared_lines(wanted, seen, weak=tier == "lines")
                # Some of several errors may end in another status; all of them, only if they agree to the letter.
                exact = all(likeness is Likeness.SAME for _, likeness in shared) and not killed
                if not same_status and (tier == "lines" or (len(shared) >= len(wanted) and not exact)):
                    return None
                return self._best(shared[-1:] if tier == "lines" else shared)
        stated = any(self.telling(s.raised) or self.telling(s.errors) or s.tests for s in (target, run))
        if not same_status or stated:
            return None
        silent = not self.telling(target.lines) and not self.telling(run.lines)
        return self._best([(self.headline(run)[0], Likeness.SAME if silent else Likeness.SIMILAR)])

    def _best(self, shared: Sequence[tuple[str, Likeness]]) -> Shown | None:
        close = [(failure, likeness) for failure, likeness in shared if likeness >= self.least]
        return Shown(tuple(f for f, _ in close), max(likeness for _, likeness in close)) if close else None

    def _shared_tests(self, target: Sequence[FailedTest], run: Sequence[FailedTest]) -> list[tuple[str, Likeness]]:
        """One test can fail for two reasons, so its errors must be of one type."""
        errors = {test.name: test.error for test in target}
        shared = []
        for test in (test for test in run if test.name in errors):
            one, other = errors[test.name], test.error
            types = [match[1] for error in (one, other) if (match := _ERROR_TYPE.match(error))]
            if one == other or not (one and other):
                shared.append((_describe(test), Likeness.SAME))
            elif len(set(types)) < 2 and (types[1:] or not types):
                shared.append((_describe(test), Likeness.SIMILAR))
        return shared

    def _shared_lines(self, target: Sequence[str], run: Sequence[str], *, weak: bool) -> list[tuple[str, Likeness]]:
        """After an error of the run's own, a shared line may be a mere "build failed", and does not count."""
        shared, alien = [], False
        for line in run:
            likeness, position = max((self.of_lines(line, wanted), -at) for at, wanted in enumerate(target))
            if likeness < self.least:
                alien = True
            elif not alien or position == 0 or weak:
                shared.append((line, likeness))
        return [] if weak and alien and len(shared) < len(target) else shared


def _describe(test: FailedTest) -> str:
    return f"{test.name} - {test.error}" if test.error else test.name
