"""Turn what a run did into its outcome."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import structs

from whybreak.errors import InputError
from whybreak.model.options import Options
from whybreak.model.outcome import Outcome
from whybreak.model.signature import FailedTest, Signature
from whybreak.trial.likeness import Comparer, Shown
from whybreak.trial.wording import Likeness

CANNOT_JUDGE = 125


@dataclass(frozen=True, eq=False)
class Observation:
    """What one run did. Its texts are redacted, except `text`."""

    signature: Signature
    seconds: float = 0.0
    tail: str = ""
    matched: bool = False
    junit: list[FailedTest] | None = None
    """None where there was no fresh report."""
    unbuilt: str | None = None
    """Why the trial could not be built, in which case nothing ran."""
    text: str = field(default="", repr=False)
    """Kept only of baselines, for hints."""
    probed: bytes = field(default=b"", repr=False)


def pattern_of(options: Options) -> re.Pattern[str] | None:
    if options.contains is not None:
        return re.compile(re.escape(options.contains))
    try:
        return None if options.matches is None else re.compile(options.matches, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"--matches {options.matches!r} is no regular expression: {error}.") from None


def matcher_of(options: Options) -> str:
    """How the bug is told, in words."""
    named = (("contains", options.contains), ("matches", options.matches), ("junit", options.junit))
    default = "any failure" if options.any_failure else "signature"
    return next((f"{name} {value}" for name, value in named if value is not None), default)


class Judge:
    """Learns the bug from the baselines. Until the bad one has failed, any failure is taken for the bug."""

    def __init__(self, options: Options, comparer: Comparer, recorded: Signature | None = None) -> None:
        self._options, self.comparer, self._recorded = options, comparer, recorded
        self._searches_text = options.contains is not None or options.matches is not None
        self._good_status: int | None = 0
        self.targets: list[Signature] = []
        self._rewordings: list[Signature] = []
        self._lookalikes: list[set[object]] = []
        self._bad_runs: list[Signature] = []
        self.wary = False
        """Whether a run that does not match, but exits otherwise than the good one, counts as another failure."""

    @property
    def by_signature(self) -> bool:
        return not (self._searches_text or self._options.any_failure or self._options.junit)

    def signature(self, run: Observation) -> Signature:
        if self._options.junit and not run.signature.hung and run.junit is not None:
            return Signature(tests=tuple(run.junit))
        return run.signature

    def outcome(self, run: Observation) -> Outcome:
        ended = run.signature
        if run.matched:
            return Outcome.BUG
        if run.unbuilt or ended.status == CANNOT_JUDGE:
            return Outcome.UNJUDGED
        if ended.hung:
            return Outcome.BUG if any(target.hung for target in self.targets) else Outcome.UNJUDGED
        if self._searches_text:
            return Outcome.OTHER if self.wary and ended.status not in (0, self._good_status) else Outcome.PASS
        if self._options.junit and run.junit is None:
            return Outcome.UNJUDGED
        if not run.junit if self._options.junit else ended.status == 0:
            return Outcome.PASS
        if self._options.any_failure:
            return Outcome.BUG
        bug = self.shown(run) if self.targets else self._is_recorded(self.signature(run))
        return Outcome.BUG if bug else Outcome.OTHER

    def shown(self, run: Observation) -> Shown | None:
        if self._lookalikes:
            own = self.comparer.particulars(self.signature(run))
            nearest = min(len(own ^ other) for other in self._lookalikes)
            if all(nearest < len(own ^ self.comparer.particulars(target)) for target in self.targets):
                return None
        found = (self.comparer.shown(target, self.signature(run)) for target in self.targets + self._rewordings)
        return max(filter(None, found), key=lambda shown: shown.likeness, default=None)

    def failures(self, run: Observation) -> tuple[str, ...]:
        shown = self.shown(run) if self.by_signature or self._options.junit else None
        return shown.failures if shown else self.comparer.headline(self.signature(run))

    def learn_good(self, run: Observation) -> None:
        self._good_status = run.signature.status
        self.learn_pass(run)

    def learn_pass(self, run: Observation) -> bool:
        """Whether a line that was taken for part of the bug has turned out to be harmless."""
        before = list(map(self.comparer.evidence, self.targets))
        if run.signature.status == 0:
            self.comparer.learn_harmless(run.signature)
        return before != list(map(self.comparer.evidence, self.targets))

    def learn_bad(self, run: Observation) -> None:
        """Take a run of the bad setup as the bug, if it failed, and as the log or capsule says that it did."""
        signature = self.signature(run)
        if self.targets:
            self._learn_again(run)
            return
        if signature.hung:
            self.targets += [signature] * (
                not self._searches_text and not self._options.junit and self._is_recorded(signature)
            )
        elif self.outcome(run) is Outcome.BUG:
            recorded = {test.name for test in self._recorded.tests} if self._recorded else set()
            shared = tuple(test for test in signature.tests if test.name in recorded)
            self.targets.append(structs.replace(signature, tests=shared or signature.tests))
        self._bad_runs = list(self.targets)

    def learn_rewording(self, run: Observation) -> None:
        """Take a run's failure as the bug in other words."""
        self._rewordings.append(self.signature(run))

    def is_exact(self, run: Observation) -> bool:
        """Whether a run failed as bad does in every particular."""
        return self.comparer.particulars(self.signature(run)) in map(self.comparer.particulars, self.targets)

    def is_as_recorded(self, run: Observation) -> bool | None:
        """Whether a run's failing tests or exceptions are those of the log or capsule, to the letter, if it has any."""

        def stated(signature: Signature) -> set[object]:
            return {(test.name, test.error) for test in signature.tests} or {*signature.raised}

        recorded = self._recorded and self.by_signature and stated(self._recorded)
        return recorded == stated(run.signature) if recorded else None

    def learn_lookalike(self, run: Observation) -> None:
        """From now on, a run that is nearer to this one than to bad's is another failure."""
        self._lookalikes.append(self.comparer.particulars(self.signature(run)))

    def learn_record(self, recorded: Observation, others: Sequence[Observation]) -> None:
        """Of the failures that bad shows here, only one was recorded."""
        self.targets.append(self.signature(recorded))
        for run in others:
            self.learn_lookalike(run)

    def _learn_again(self, run: Observation) -> None:
        """Whatever differs between runs of the bad setup does not tell failures apart. Its commonest failure wins."""
        signature, comparer = self.signature(run), self.comparer
        if self.outcome(run) is Outcome.OTHER and self._is_recorded(signature):
            least, comparer.least = comparer.least, Likeness.LOOSE
            if not self.shown(run):
                comparer.least = least
        elif not self.shown(run):
            return
        self._bad_runs.append(signature)
        ways: list[list[Signature]] = []
        for one in self._bad_runs:
            if way := next((way for way in ways if comparer.shown(way[0], one)), None):
                way.append(one)
            else:
                ways.append([one])
        self.targets[:] = [way[0] for way in ways if len(way) == max(map(len, ways))]

    def _is_recorded(self, signature: Signature) -> bool:
        recorded = self._recorded
        if recorded is None or not self.by_signature:
            return True
        if recorded.status is None and not (recorded.tests or recorded.raised or recorded.errors or recorded.hung):
            return True
        if not (recorded.tests or recorded.raised or recorded.errors or recorded.lines or recorded.hung):
            return signature.status == recorded.status
        if (signature.lines or signature.errors or not recorded.errors) and self.comparer.shown(recorded, signature):
            return True
        # Another machine's output has lines of its own around the failure.
        stated = recorded.raised or (() if recorded.tests else recorded.errors)
        lines = (*signature.raised, *signature.errors)
        return any(self.comparer.of_lines(a, b) >= Likeness.SIMILAR for a in stated for b in lines)
