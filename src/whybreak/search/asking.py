"""Ask and tell: the one way in which anything talks to a search."""

from abc import ABC, abstractmethod

from whybreak.model.outcome import Outcome
from whybreak.search.ledger import Ledger, Strategy, Trial


class Search(ABC):
    """Chooses trials, and takes their outcomes in any order.

    A search has no state that its outcomes do not determine, so telling a new one the log of an old one
    resumes it. Outcomes of trials that were never asked for are welcome.
    """

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.done = False
        self._steps = self._strategy()
        self._wanted: list[Trial] = []

    @abstractmethod
    def _strategy(self) -> Strategy[None]: ...

    def ask(self, count: int = 1) -> list[Trial]:
        """Up to `count` trials to start now. None, with nothing running, means that the search is done."""
        self.ledger.width = max(count + len(self.ledger.running), 1)
        wanted = next(self._steps, None)
        self.done, self._wanted = wanted is None, wanted or []
        fresh = [trial for trial in self._wanted if trial not in self.ledger.running][:count]
        self.ledger.running.update(fresh)
        return fresh

    def tell(self, trial: Trial, outcome: Outcome) -> None:
        self.ledger.record(trial, outcome)

    def needless(self) -> set[Trial]:
        """The running trials that the last `ask` no longer wanted."""
        return self.ledger.running - set(self._wanted)

    def withdraw(self, trial: Trial) -> None:
        """Say that a trial was stopped, and will have no outcome."""
        self.ledger.running.discard(trial)
