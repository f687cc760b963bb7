"""Find and verify every cause of a command that gives the same outcome each time."""

from collections.abc import Sequence
from itertools import combinations, islice

from whybreak.model.outcome import Outcome, Purpose
from whybreak.search.answer import Answer, Ending, Finding, Rigour
from whybreak.search.ledger import Ledger, Strategy, Trial, within
from whybreak.search.prefix import PrefixSearch
from whybreak.search.space import Space

JUDGED = (Outcome.PASS, Outcome.BUG)
RECHECKS = 4
"""Runs of a set that passes though part of it shows the bug, before that is put down to masking."""
MOST_DETOURS = 32
UNTIE_TRIES = 3
MOST_SPOILERS = 2
MOST_ACQUITTALS = 10
"""Choices of fewer causes that are asked whether they explain the bad setup."""


def finding_of(space: Space, members: list[int]) -> Finding:
    mask = space.applied(members)
    return Finding(sorted(members), mask, {member: space.without(mask, [member]) for member in sorted(members)})


class SteadySearch:
    """The prefix search assumes that no difference hides the bug. Only verification is believed."""

    def __init__(self, space: Space, ledger: Ledger, rigour: Rigour, answer: Answer) -> None:
        self._space, self._ledger, self._rigour, self._answer = space, ledger, rigour, answer
        self._spoilers: list[list[int]] = []
        """The sets that made bad − causes fail in another way."""

    def run(self) -> Strategy[Ending]:
        remaining = start = self._space.everything
        while True:
            members = yield from self.descend(start)
            members = yield from self._untie(members)
            finding = finding_of(self._space, members)
            rest = self._space.without(remaining, members)
            self._answer.findings.append(finding)
            self._answer.suspects, self._answer.rest = finding.mask, rest
            smaller = yield from self._verify(finding, rest)
            if smaller is not None:
                self._answer.findings.pop()
                start = smaller
            elif not finding.verified:
                return Ending.UNJUDGED
            elif not self._rigour.every_cause:
                return Ending.FOUND
            else:
                remaining = start = yield from self._unspoiled(rest)
                if self._ledger.verdict(remaining) is not Outcome.BUG:
                    break
        answer = self._answer
        answer.findings, answer.acquitted = yield from self._acquit(answer.findings)
        answer.rest = self._rest(answer.findings)
        yield from self._ledger.obtain(answer.rest, Purpose.VERIFICATION, self._rigour.confirm)
        return Ending.FOUND

    def _known(self, mask: int) -> Strategy[Outcome | None]:
        return self._ledger.verdict(mask) or (yield from self._ledger.obtain(mask, Purpose.SEARCH, self._rigour.repeat))

    def _unspoiled(self, rest: int) -> Strategy[int]:
        """A set less what makes it fail in another way, since that may hide a further cause."""
        for _ in range(MOST_SPOILERS):
            if (verdict := self._ledger.verdict(rest)) is None or verdict in JUDGED:
                break
            search = PrefixSearch(self._space, self._ledger, rest, self._rigour.repeat, lambda *_: None, verdict)
            self._spoilers.append((yield from search.run()))
            rest = self._space.without(rest, self._spoilers[-1])
            yield from self._known(rest)
        return rest

    def _rest(self, findings: Sequence[Finding]) -> int:
        return self._space.without(self._space.everything, (m for finding in findings for m in finding.members))

    def _acquit(self, findings: list[Finding]) -> Strategy[tuple[list[Finding], list[Finding]]]:
        """Part the causes that explain bad from those that it can keep, and still pass.

        A host and its port each fail alone, perhaps just as the bug does, and work together.
        """
        # One cause may be enough, or all but a pair, whose other half may have failed in another way.
        pairs = (1, 2) if self._spoilers else (2,)
        sizes = [size for size in sorted({1, *(len(findings) - half for half in pairs)}) if 0 < size < len(findings)]
        for kept in islice((some for size in sizes for some in combinations(findings, size)), MOST_ACQUITTALS):
            others = [finding for finding in findings if finding not in kept]
            for spoiler in ([], *self._spoilers):
                rest = self._space.without(self._rest(kept), spoiler)
                if all(within(f.mask, rest) for f in others) and (yield from self._known(rest)) is Outcome.PASS:
                    yield from self._ledger.obtain(rest, Purpose.VERIFICATION, self._rigour.confirm)
                    return list(kept), others
        return findings, []

    def descend(self, start: int) -> Strategy[list[int]]:
        def note(suspects: int, runs_left: float) -> None:
            self._answer.suspects = suspects
            self._answer.runs_left = runs_left + 2 * self._rigour.confirm + self._rigour.leave_out

        return (yield from PrefixSearch(self._space, self._ledger, start, self._rigour.repeat, note).run())

    def _untie(self, members: list[int]) -> Strategy[list[int]]:
        """A declared tie may be needless. If one of a unit shows the bug without the others, it is the member."""
        for position, unit in enumerate(members):
            others = sorted(self._space.tied(unit)[1:], key=self._space.weights.__getitem__, reverse=True)
            for index in others[:UNTIE_TRIES]:
                alone = self._space.without(self._space.applied(members), [unit]) | 1 << index
                if (yield from self._ledger.obtain(alone, Purpose.SEARCH)) is Outcome.BUG:
                    self._space.untie(index)
                    members[position] = index
                    break
        return members

    def _verify(self, finding: Finding, rest: int) -> Strategy[int | None]:
        """Run a finding's rows afresh. Give a smaller set that shows the bug, if one turns up."""
        while True:
            smaller = next((m for m in finding.leave_outs.values() if self._ledger.verdict(m) is Outcome.BUG), None)
            if smaller is not None:
                yield from self._recheck(smaller)
                return smaller
            if not (trials := self._rows(finding, rest)):
                break
            self._answer.runs_left = len(trials)
            yield trials
        yield from self._recheck(finding.mask)

        doubtful = [m for m, mask in finding.leave_outs.items() if self._ledger.verdict(mask) not in JUDGED]
        groups = (group for size in (len(doubtful), 2, 3) if size > 1 for group in combinations(doubtful, size))
        for group in islice(groups, MOST_DETOURS):
            # Differences that only work together (a host and its port) must also leave together.
            smaller = self._space.without(finding.mask, group)
            if smaller and (yield from self._ledger.obtain(smaller, Purpose.SEARCH)) is Outcome.BUG:
                return smaller
        for member in doubtful:
            if self._ledger.verdict(finding.leave_outs[member]) is Outcome.UNJUDGED:
                yield from self._go_round(finding, member)

        shown = self._ledger.outcomes(finding.mask, Purpose.VERIFICATION).count(Outcome.BUG)
        finding.verified = shown >= self._rigour.confirm and all(
            self._ledger.verdict(mask) in (Outcome.PASS, Outcome.OTHER) for mask in finding.leave_outs.values()
        )
        return None

    def _rows(self, finding: Finding, rest: int) -> list[Trial]:
        counts = dict.fromkeys(finding.leave_outs.values(), self._rigour.leave_out)
        if self._rigour.every_cause:
            further = self._ledger.verdict(rest) is Outcome.BUG
            counts = {rest: 0} | counts | {rest: 2 if further else self._rigour.confirm}
        counts = {finding.mask: self._rigour.confirm} | counts
        trials = []
        strays = any(len(set(self._ledger.outcomes(mask))) > 1 for mask in self._ledger.sets(*JUDGED))
        for mask, count in counts.items():
            if strays:
                # Where runs are now and then neither a pass nor the bug, each such run is made up for.
                fresh = self._ledger.outcomes(mask, Purpose.VERIFICATION)
                count += min(sum(outcome not in JUDGED for outcome in fresh), 2 * count)
            trials += self._ledger.missing(mask, Purpose.VERIFICATION, count)
        return sorted(trials, key=lambda trial: trial.attempt)

    def _recheck(self, failing: int) -> Strategy[None]:
        """A set that passed though it holds one that shows the bug is masked or flaky. More runs tell which."""
        hiding = [mask for mask in self._ledger.sets(Outcome.PASS) if within(failing, mask)]
        if hiding:
            self._answer.doubted = True
            yield from self._ledger.obtain(min(hiding, key=int.bit_count), Purpose.VERIFICATION, RECHECKS)

    def _go_round(self, finding: Finding, member: int) -> Strategy[None]:
        """The cause less a member cannot be judged. A larger set without that member that passes will do."""
        needed = finding.leave_outs[member]
        widest = self._space.without(self._space.everything, [member])
        known = sorted((m for m in self._ledger.sets(Outcome.PASS) if within(needed, m)), key=int.bit_count)
        spare = (needed | self._space.closure(unit) for unit in self._space.order(widest & ~needed)[::-1])
        for mask in (*known[:1], widest, *islice(spare, 4)):
            verdict = yield from self._ledger.obtain(mask, Purpose.VERIFICATION)
            if verdict is Outcome.PASS and within(mask, widest):
                yield from self._ledger.obtain(mask, Purpose.VERIFICATION, self._rigour.leave_out)
                finding.leave_outs[member] = mask
                return
