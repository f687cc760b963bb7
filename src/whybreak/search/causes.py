"""The whole search for causes: baselines, then the steady search, then statistics if runs disagree."""

from collections.abc import Iterable, Mapping, Sequence

from whybreak.model.outcome import Outcome, Purpose
from whybreak.search.answer import Answer, Ending, Rigour
from whybreak.search.asking import Search
from whybreak.search.ledger import Strategy, Trial
from whybreak.search.noisy import NoisySearch
from whybreak.search.space import Space
from whybreak.search.steady import SteadySearch


class CauseSearch(Search):
    """Finds which of `len(weights)` opaque differences cause the bug."""

    def __init__(
        self,
        weights: Sequence[float],
        requires: Mapping[int, Iterable[int]] | None = None,
        rigour: Rigour | None = None,
        *,
        flaky: bool = False,
        among: int | None = None,
    ) -> None:
        """`flaky` says that the command is already known to be. `among` stands for bad, if not all do."""
        super().__init__()
        self.space = Space(weights, requires)
        self.space.everything = among or self.space.everything
        self.answer = Answer(suspects=self.space.everything)
        self.ledger.flaky = flaky
        self._rigour = rigour or Rigour()

    def _strategy(self) -> Strategy[None]:
        steady = SteadySearch(self.space, self.ledger, self._rigour, self.answer)
        ending = yield from self._baselines(steady)
        steps = steady.run()
        while ending is None and not self.ledger.flaky:
            try:
                wanted = next(steps)
            except StopIteration as stop:
                ending = stop.value
            else:
                yield wanted
        if ending is None:
            self.answer.doubted = True
            ending = yield from NoisySearch(self.space, self.ledger, self._rigour, self.answer).run()
        self.answer.ending = ending

    def _baselines(self, steady: SteadySearch) -> Strategy[Ending | None]:
        """Each baseline must agree with its label once. One that does not is tried again."""
        labels = {0: Outcome.PASS, self.space.everything: Outcome.BUG}
        tries = {0: self._rigour.good_tries, self.space.everything: self._rigour.bad_tries}
        early = steady.descend(self.space.everything)
        while True:
            wanted: list[Trial] = []
            seen = {mask: self.ledger.outcomes(mask, Purpose.BASELINE) for mask in labels}
            for mask in labels:
                wanted += self.ledger.missing(mask, Purpose.BASELINE, self._rigour.baseline)
            if wanted:
                spare = self.ledger.width - len(wanted)
                if spare > 0 and not any(seen.values()):
                    self.ledger.width, width = spare, self.ledger.width
                    wanted += next(early, [])
                    self.ledger.width = width
                yield list(dict.fromkeys([*wanted, *self.ledger.running]))
                continue
            wrong = next((mask for mask, label in labels.items() if label not in seen[mask]), None)
            if wrong is None or not self._rigour.baseline:
                return None
            self.answer.doubted = True
            if set(seen[wrong]) == {Outcome.UNJUDGED} and len(seen[wrong]) >= min(2, tries[wrong]):
                return Ending.UNJUDGED
            if len(seen[wrong]) >= tries[wrong]:
                return Ending.NOT_REPRODUCED if wrong else Ending.GOOD_FAILS
            yield self.ledger.another(wrong, Purpose.BASELINE)
