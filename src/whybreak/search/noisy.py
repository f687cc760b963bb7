"""Find every cause of a flaky command, weighing each run as evidence until the stated confidence."""

from collections import defaultdict
from itertools import accumulate
from math import log2
from operator import or_
from random import Random

from whybreak.model.outcome import Outcome, Purpose
from whybreak.search.answer import Answer, Ending, Finding, Rigour
from whybreak.search.ledger import Ledger, Strategy, Trial, within
from whybreak.search.posterior import Posterior, weigh
from whybreak.search.space import Space
from whybreak.search.steady import JUDGED, finding_of

FURTHER_CAUSE = 0.25
"""The prior that bad − causes holds another cause."""
PROVISIONAL = 0.85
"""From this confidence on, the verification's own rows are the evidence that is gathered first."""
SETTLED = 0.95
"""The confidence that ends a search without a blame: there is no further cause, or none at all."""
MOST_RESTS = 12
"""Runs of bad − causes. More cannot tell a rare further cause from failures that come by themselves."""
SPLIT = 0.5
Runs = list[tuple[int, bool]]


class NoisySearch:
    """Each trial is the one that the current belief is least able to predict."""

    def __init__(self, space: Space, ledger: Ledger, rigour: Rigour, answer: Answer) -> None:
        self._space, self._ledger, self._rigour, self._answer = space, ledger, rigour, answer

    def run(self) -> Strategy[Ending]:
        self._answer.findings = []
        remaining = self._space.everything
        while remaining:
            result = yield from self._next_cause(remaining)
            self._answer.rates = self._rates()
            if isinstance(result, Ending):
                return result
            remaining = self._answer.rest = self._space.without(remaining, result.members)
            if not self._rigour.every_cause:
                break
        return Ending.FOUND

    def _next_cause(self, remaining: int) -> Strategy[Finding | Ending]:
        frame = remaining
        earlier = list(self._answer.findings)
        budget = sum(1 for _ in self._ledger) + 120 + 30 * log2(remaining.bit_count() + 1)
        while sum(1 for _ in self._ledger) < budget:
            units = self._space.order(frame)
            runs = sorted(
                (mask, outcome is Outcome.BUG)
                for mask, outcome in self._ledger
                if outcome in JUDGED
                and within(mask & remaining, frame)
                and not any(within(finding.mask, mask) for finding in earlier)
            )
            belief = weigh(self._space, units, runs, 1 - FURTHER_CAUSE if earlier else 0.0)
            if rivals := self._rivals(belief, units, runs):
                frame = self._space.without(frame, rivals)
                continue
            self._answer.findings = list(earlier)
            if belief.absent > 0.5 and frame != remaining:
                return Ending.TOO_FLAKY
            if belief.absent > 0.5:
                trials = self._ledger.missing(remaining, Purpose.VERIFICATION, self._rigour.confirm)
                settled = belief.absent >= SETTLED or len(self._ledger.outcomes(remaining)) >= MOST_RESTS
                if not trials and (settled or self._ledger.verdict(remaining) not in JUDGED):
                    return Ending.FOUND
                yield trials or self._ledger.another(remaining, Purpose.VERIFICATION, self._ledger.width)
                continue
            if belief.random >= SETTLED:
                self._answer.suspects = remaining
                return Ending.RANDOM
            trials = []
            if belief.confidence >= PROVISIONAL:
                finding = finding_of(self._space, list(belief.best))
                finding.confidence = belief.confidence
                self._answer.findings.append(finding)
                trials = self._rows(finding)
                if not trials and belief.confidence >= self._rigour.confidence:
                    finding.verified = self._ledger.verdict(finding.mask) is Outcome.BUG
                    return finding if finding.verified else Ending.UNJUDGED
            yield trials or self._telling_trials(belief, units, runs)
        return Ending.TOO_FLAKY

    def _rivals(self, belief: Posterior, units: list[int], runs: Runs) -> list[int]:
        """Belief allows for one cause. If a second explains the other bugs, its members wait for their turn."""
        best = self._space.applied(belief.best)
        others = [(mask, bug) for mask, bug in runs if not within(best, mask)]
        if len(runs) % 4 or sum(bug for _, bug in others) < 3:
            return []
        rival = weigh(self._space, units, others, 1 - FURTHER_CAUSE)
        return [unit for unit in rival.best if not best >> unit & 1] if rival.absent < 1 - SETTLED else []

    def _rows(self, finding: Finding) -> list[Trial]:
        """Belief alone convicts nobody: the cause must show the bug afresh, and be run less each member."""
        counts = {finding.mask: self._rigour.confirm} | dict.fromkeys(
            finding.leave_outs.values(), self._rigour.leave_out
        )
        trials = [t for mask, count in counts.items() for t in self._ledger.missing(mask, Purpose.VERIFICATION, count)]
        fresh = self._ledger.outcomes(finding.mask, Purpose.VERIFICATION)
        if not trials and fresh.count(Outcome.BUG) < 2 and self._ledger.verdict(finding.mask) in JUDGED:
            return self._ledger.another(finding.mask, Purpose.VERIFICATION)
        return trials

    def _telling_trials(self, belief: Posterior, units: list[int], runs: Runs) -> list[Trial]:
        """Sets that are about as likely to hold the cause as not."""
        seed, best = len(runs), self._space.applied(belief.best)
        share: defaultdict[int, float] = defaultdict(float)
        for members, chance in belief.causes:
            for member in members:
                share[member] += chance
        ranked = sorted(units, key=lambda unit: -share[unit])
        rank = {unit: position for position, unit in enumerate(ranked)}
        ends = [0.0] * len(ranked)
        for members, chance in belief.causes:
            ends[max(map(rank.__getitem__, members))] += chance
        prefixes = list(accumulate(map(self._space.closure, ranked), or_))
        holds = dict(zip(prefixes, accumulate(ends), strict=True))
        whole = sum(ends)
        self._answer.suspects = next(mask for mask, held in holds.items() if held >= whole * 0.99)
        self._answer.runs_left = 3 * -log2(belief.confidence or 1e-9) + 20
        if belief.random + belief.absent > 0.8:
            # Whether the setup matters at all is told best by its two ends.
            holds = {0 if seed % 2 else prefixes[-1]: 0.0}
        elif belief.doubt > 0.5 and max(share.values()) > 0.8 * whole:
            # Likewise whether the favourite matters: by as many runs without it as with it.
            lacking = self._space.without(best, [belief.best[seed % len(belief.best)]])
            holds = {lacking if sum(within(best, mask) for mask, _ in runs) > seed * 0.4 else best: 0.0}
        else:
            holds |= {
                self._space.without(prefixes[-1], [unit]): whole - share[unit]
                for unit in ranked[: len(belief.best) + 2]
            }
        for mask in self._ledger.sets(Outcome.OTHER, Outcome.UNJUDGED):
            holds.pop(mask, None)
        dice = Random(seed)
        spoiled = sum(outcome not in JUDGED for _, outcome in self._ledger)
        if not holds or dice.random() < spoiled / (spoiled + seed + 1):
            # The best cuts may all split a pair that only works together, so leave some of it to chance.
            holds = {self._space.applied(unit for unit in units if dice.random() < 0.5 + share[unit] / 3): 0.0}
        chosen = min(holds, key=lambda mask: abs(holds[mask] - whole * SPLIT))
        running = [trial for trial in self._ledger.running if trial.purpose is Purpose.SEARCH]
        more = self._ledger.another(chosen, Purpose.SEARCH, max(self._ledger.width, self._rigour.repeat))
        return list(dict.fromkeys(running + more))

    def _rates(self) -> tuple[float, float]:
        causes = [finding.mask for finding in self._answer.findings if finding.verified] or [self._space.everything]
        seen: dict[bool, list[bool]] = {True: [], False: []}
        for mask, outcome in self._ledger:
            if outcome in JUDGED:
                seen[any(within(cause, mask) for cause in causes)].append(outcome is Outcome.BUG)
        return sum(seen[True]) / max(len(seen[True]), 1), sum(seen[False]) / max(len(seen[False]), 1)
