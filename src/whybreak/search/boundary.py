"""Find the first bad step of a sequence, such as the releases between two versions."""

from math import log

from whybreak.model.outcome import Outcome, Purpose
from whybreak.search.asking import Search
from whybreak.search.cuts import choose_cuts
from whybreak.search.ledger import Strategy

ODDS = 200
MOST_RUNS = 60
"""For one step of a flaky command."""
MOST_SKIPS = 12


class BoundarySearch(Search):
    """A trial of the first i steps has the mask `2**i - 1`. No steps pass, and all of them show the bug.

    When it is done, `last_good` and `first_bad` count steps. Any steps between them could not be judged.
    `confirmed` says whether a second run of each agreed.
    """

    def __init__(self, weights: list[float], rates: tuple[float, float] | None = None) -> None:
        super().__init__()
        self.last_good, self.first_bad, self.confirmed = 0, len(weights), False
        self._chances = [sum(weights[:steps]) for steps in range(len(weights) + 1)]
        self._rates = rates and (min(max(rates[0], 0.2), 0.95), min(max(rates[1], 0.01), rates[0] / 2 + 0.01))

    def _strategy(self) -> Strategy[None]:
        ends = (self.last_good, self.first_bad)
        skipped: set[int] = set()
        while len(skipped) < MOST_SKIPS:
            marks = {self.last_good, self.first_bad} | {s for s in skipped if self.last_good < s < self.first_bad}
            cuts = choose_cuts(self._chances, marks, self.ledger.width)
            if not cuts:
                break
            while wanted := [
                trial
                for cut in cuts
                if self._verdict(cut) is None
                for trial in self.ledger.another(2**cut - 1, Purpose.SEARCH)
            ]:
                yield wanted
            for cut in sorted(cuts):
                if (verdict := self._verdict(cut)) is Outcome.BUG:
                    self.first_bad = cut
                    break
                if verdict is Outcome.PASS:
                    self.last_good = cut
                else:
                    skipped.add(cut)
        if self._rates:
            # One unlucky streak sends the search the wrong way for good, so both ends must stand up to longer odds.
            wanted_of = {self.last_good: Outcome.PASS, self.first_bad: Outcome.BUG}
            for steps in wanted_of.keys() - set(ends):
                while (verdict := self._verdict(steps, ODDS**2)) is None:
                    yield self.ledger.another(2**steps - 1, Purpose.VERIFICATION)
                if verdict is not wanted_of[steps]:
                    return
            self.confirmed = True
            return
        for steps in {self.last_good, self.first_bad}.difference(ends):
            yield from self.ledger.obtain(2**steps - 1, Purpose.VERIFICATION)
        self.confirmed = not self.ledger.flaky

    def _verdict(self, steps: int, odds: int = ODDS) -> Outcome | None:
        """A steady command is believed at once; a flaky one, when the odds are long (Wald's test)."""
        verdict = self.ledger.verdict(2**steps - 1)
        if not self._rates or verdict not in (Outcome.PASS, Outcome.BUG):
            return verdict
        seen = self.ledger.outcomes(2**steps - 1)
        present, absent = self._rates
        evidence = seen.count(Outcome.BUG) * log(present / absent)
        evidence += seen.count(Outcome.PASS) * log((1 - present) / (1 - absent))
        if abs(evidence) >= log(odds):
            return Outcome.BUG if evidence > 0 else Outcome.PASS
        return Outcome.UNJUDGED if len(seen) >= MOST_RUNS else None
