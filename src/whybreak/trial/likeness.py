"""Whether a run failed in the way that another did."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whybreak.model.signature import FailedTest, Signature
from whybreak.trial.wording import BRIEF, Likeness, Wording

_ERROR_TYPE = re.compile(r"(?:[\w$]+\.)*([A-Z]\w*)(?::|$| \[)|(expect)\(")
_EXCEPTION = re.compile(r"[\w.$]+(?:Error|Exception)(?: \[\w+\])?: ")
_QUOTED = re.compile(r"'([\w.$-]+)'")
_ASSERTIONS = ("AssertionError", "AssertionFailedError", "Failed", "expect")
_OF_ANY_PROGRAM = ("Error", "Exception", "RuntimeError")


class Shown(NamedTuple):
    """The failures that a run shares with the target, and how closely the closest agrees."""

    failures: tuple[str, ...]
    likeness: Likeness


class Comparer(Wording):
    def __init__(self, names: Iterable[str] = (), values: Iterable[str] = ()) -> None:
        super().__init__(names, values)
        self._harmless: set[str] = set()
        self._harmless_words: set[tuple[str, ...]] = set()

    def learn_harmless(self, passing: Signature) -> None:
        """What a passing run printed tells nothing of a failure."""
        lines = {*passing.raised, *passing.errors, *passing.lines} - self._harmless
        self._harmless |= lines
        self._harmless_words.update(map(self._words, lines))

    def particulars(self, signature: Signature) -> set[object]:
        """All that a run said that could tell it from another, however little."""
        lines = (self._words(line) for line in (*signature.errors, *signature.lines))
        return {*signature.tests, *signature.raised, *lines}

    def telling(self, lines: Sequence[str]) -> list[str]:
        """Without the lines that a passing run printed too, and those that only echo the setup."""
        novel = [line for line in lines if line not in self._harmless and self._words(line)]
        return [line for line in novel if self._words(line) not in self._harmless_words] or novel

    def evidence(self, signature: Signature) -> list[list[str]]:
        """A signature's telling lines, the strongest kind first."""
        return [self.telling(lines) for lines in (signature.raised, signature.errors, signature.lines)]

    def headline(self, signature: Signature) -> tuple[str, ...]:
        """A signature's failures, as a person would list them."""
        if signature.hung:
            return ("The command hangs.",)
        raised, errors, lines = self.evidence(signature)
        last = [f"Exit status {signature.status}, after: {line}" for line in signature.lines[-1:]]
        vague = all(len(self._words(line)) < BRIEF for line in errors) and set(errors) <= set(lines[-2:])
        weak = (
            raised
            or (lines[-2:] if errors and vague else errors)
            or lines[-1:]
            or last
            or [f"Exit status {signature.status}."]
        )
        return tuple(map(_describe, signature.tests)) or tuple(weak)

    def shown(self, target: Signature, run: Signature) -> Shown | None:
        """None if a failed run shows none of the target's failures."""
        if target.hung or run.hung:
            return Shown(self.headline(run), Likeness.SAME) if target.hung == run.hung else None
        if target.tests and run.tests:
            return self._best(self._shared_tests(target.tests, run.tests))
        same_status = target.status in (None, run.status)
        killed = max(target.status or 0, run.status or 0) > 128
        both = self.evidence(target), self.evidence(run)
        for tier, wanted, seen in zip(("raised", "errors", "lines"), *both, strict=True):
            if wanted and seen:
                weak = tier == "lines"
                shared = self._shared_lines(wanted, seen, weak=weak)
                # Some of several errors may end in another status; all of them, only if they agree to the letter.
                exact = all(likeness is Likeness.SAME for _, likeness in shared) and not killed
                if not same_status and (weak or (len(shared) >= len(wanted) and not exact)):
                    return None
                if tier == "errors" and self._differ_behind(wanted + seen, *(lines for _, _, lines in both)):
                    return None
                best = self._best(shared[-1:] if weak else shared)
                return best._replace(failures=self.headline(run)) if best and len(shared) == len(seen) else best
        # One of them is silent. A log level can hide an error line, though hardly an exception or a failing test.
        if not same_status or target.tests or run.tests or any(raised for raised, _, _ in both):
            return None
        silent = not any(map(any, both))
        return self._best([(self.headline(run)[0], Likeness.SAME if silent else Likeness.SIMILAR)])

    def _differ_behind(self, errors: Sequence[str], one: Sequence[str], other: Sequence[str]) -> bool:
        """Where the only error is a wrapper's "deploy failed", the failures are told by what else they print."""
        if any(len(self._words(line)) >= BRIEF for line in errors):
            return False
        known = {*self._harmless_words, *map(self._words, errors)}
        own, others = ([line for line in lines if self._words(line) not in known] for lines in (one, other))
        return bool(own and others) and not any(self.of_lines(a, b) >= self.least for a in own for b in others)

    def _best(self, shared: Sequence[tuple[str, Likeness]]) -> Shown | None:
        close = [(failure, likeness) for failure, likeness in shared if likeness >= self.least]
        return Shown(tuple(f for f, _ in close), max(likeness for _, likeness in close)) if close else None

    def _shared_tests(self, target: Sequence[FailedTest], run: Sequence[FailedTest]) -> list[tuple[str, Likeness]]:
        """Under -x, order decides which test meets an exception, and a parameter may echo the setup."""
        by_name = {test.name: test for test in target}
        by_function = {test.name.partition("[")[0]: test for test in target}
        exceptions = {test.error for test in target if _type_of(test.error) not in _ASSERTIONS}
        shared = []
        for test in run:
            wanted = by_name.get(test.name) or by_function.get(test.name.partition("[")[0])
            if wanted and (wanted.name == test.name or self.of_lines(wanted.name, test.name) >= Likeness.SIMILAR):
                shared.append((_describe(test), self._of_reasons(wanted, test)))
            elif test.error in exceptions and len(self._words(test.error)) > BRIEF:
                shared.append((_describe(test), Likeness.SIMILAR))
        return shared

    def _of_reasons(self, one: FailedTest, other: FailedTest) -> Likeness:
        """One test can fail for two reasons. An exception is told by its words, and an assertion by its place."""
        if one.error == other.error or not (one.error and other.error):
            return Likeness.SAME
        kind, other_kind = _type_of(one.error), _type_of(other.error)
        if kind != other_kind:
            return Likeness.NONE if kind and other_kind else self.of_lines(one.error, other.error)
        if kind in _ASSERTIONS or (kind and not (":" in one.error and ":" in other.error)):
            elsewhere = one.line and other.line and one.line != other.line
            differ = self._differ_in_status(one.error, other.error) or self._differ_in_prose(one.error, other.error)
            return Likeness.NONE if elsewhere or differ else Likeness.SIMILAR
        return self.of_lines(one.error, other.error)

    def _shared_lines(self, target: Sequence[str], run: Sequence[str], *, weak: bool) -> list[tuple[str, Likeness]]:
        """After an error of the run's own, a shared line may be a mere "build failed", and does not count.

        An exception does, unless the run had another before it: what precedes it is some tool's own heading.
        """
        shared, alien, alien_exception = [], False, False
        for line in run:
            likeness, position = max((self.of_lines(line, wanted), -at) for at, wanted in enumerate(target))
            if likeness < self.least:
                alien, alien_exception = True, alien_exception or bool(_EXCEPTION.match(line))
            elif not alien or position == 0 or weak or (_EXCEPTION.match(line) and not alien_exception):
                shared.append((line, likeness))
        if weak:
            return [] if alien and len(shared) < len(target) else shared
        return [pair for pair in shared if not alien or len(self._words(pair[0])) >= BRIEF or _type_of(pair[0])]


def may_be_reworded(one: Signature, other: Signature) -> bool:
    """Whether two runs end in a runtime's own exception of one type, and not about different names."""

    def alike(error: str, another: str) -> bool:
        names, other_names = set(_QUOTED.findall(error)), set(_QUOTED.findall(another))
        related = not (names and other_names and names.isdisjoint(other_names))
        return related and _type_of(error) == _type_of(another) not in (None, *_OF_ANY_PROGRAM, *_ASSERTIONS)

    errors, others = ([test.error for test in s.tests] or s.raised for s in (one, other))
    same_tests = [test.name for test in one.tests] == [test.name for test in other.tests]
    in_step = one.status == other.status and same_tests and len(errors) == len(others) > 0
    return in_step and all(map(alike, errors, others))


def may_be_shown_otherwise(one: Signature, other: Signature) -> bool:
    """Whether a run may be another with more or less detail. Other exceptions or other failing tests are not."""
    return not (one.hung or other.hung or (one.tests and other.tests) or (one.raised and other.raised))


def _type_of(error: str) -> str | None:
    return (match[1] or match[2]) if (match := _ERROR_TYPE.match(error)) else None


def _describe(test: FailedTest) -> str:
    return f"{test.name} - {test.error}" if test.error else test.name
