"""Carry trials from a search to the lab, and outcomes back."""

import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from typing import Generic, TypeVar

from whybreak.engine.comparison import Comparison
from whybreak.engine.lab import Lab, Run
from whybreak.model.difference import Difference
from whybreak.model.events import Ran
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.plan import Plan
from whybreak.runners.runner import Job
from whybreak.search import Search, Trial, indices_of
from whybreak.trial.judge import Judge, Observation

S = TypeVar("S", bound=Search)


@dataclass(eq=False)
class Entry:
    """One line of the log."""

    trial: Trial
    outcome: Outcome
    seen: Observation | None = None
    """None if the outcome came from the cache."""
    crowded: bool = False
    """Whether another trial ran at the same time."""


@dataclass(frozen=True)
class Experiment:
    """What is run, and how it is judged."""

    lab: Lab
    comparison: Comparison
    command: Sequence[str]
    judge: Judge

    def chosen(self, mask: int) -> list[Difference]:
        return [self.comparison.differences[index] for index in indices_of(mask)]


class Driver(Generic[S]):
    """Runs one search. Whenever old runs must be judged anew, a new search is told the whole log."""

    def __init__(
        self,
        experiment: Experiment,
        make_search: Callable[[], S],
        chosen: Callable[[int], Sequence[Difference]],
        purpose: Purpose | None = None,
        label: Callable[[int], str] | None = None,
    ) -> None:
        """`chosen` gives the differences of a trial's mask. With `purpose`, all runs are counted under it."""
        self.experiment, self._make_search, self._chosen, self._purpose = (experiment, make_search, chosen, purpose)
        self.search, self._labelled = make_search(), label or self._label
        self.log: list[Entry] = []
        self._running: dict[Run, Trial] = {}
        self._crowded: set[Run] = set()

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        lab = self.experiment.lab
        try:
            while not until():
                room = lab.workers - len(self._running)
                trials = self.search.ask(int(min(room, max(lab.runs_allowed, not self._running))))
                if self._steer():
                    for trial in trials:
                        self.search.withdraw(trial)
                    continue
                if self.search.done:
                    return
                for trial in trials:
                    if any(self._keeps_apart(trial, other) for other in self._running.values()):
                        self.search.withdraw(trial)
                    else:
                        self._start(trial)
                needless = self.search.needless()
                for run in (run for run, trial in self._running.items() if trial in needless):
                    run.stop()
                self._gather()
        finally:
            self.stop_all()

    def stop_all(self) -> None:
        for run in self._running:
            run.stop()
        wait([run.future for run in self._running])
        for trial in self._running.values():
            self.search.withdraw(trial)
        self._running.clear()

    def run_alone(self, mask: int, purpose: Purpose) -> Entry:
        """Make one more run of a set, with nothing beside it."""
        self.stop_all()
        self._start(self.search.ledger.another(mask, purpose)[0])
        self._gather()
        return self.log[-1]

    def run_aside(self, plan: Plan, purpose: Purpose) -> Observation:
        """Run what is no set of differences. The search does not hear of it."""
        self.stop_all()
        lab = self.experiment.lab
        run = lab.start(lambda: lab.job(self.experiment.command, plan), purpose)
        self._await_one([run])
        seen = run.future.result()
        assert seen, "nothing stops this run"
        return seen

    def replay(self) -> None:
        self.search = self._make_search()
        for entry in self.log:
            if entry.seen:
                entry.outcome = self.experiment.judge.outcome(entry.seen)
            self.search.tell(entry.trial, entry.outcome)
        self.search.ledger.running.update(self._running.values())

    def _start(self, trial: Trial) -> None:
        run = self.experiment.lab.start(lambda: self._job(trial), self._purpose or trial.purpose)
        self._running[run] = trial
        if len(self._running) > 1:
            self._crowded.update(self._running)

    def _job(self, trial: Trial) -> Job:
        experiment = self.experiment
        return experiment.lab.job(experiment.command, experiment.comparison.plan(self._chosen(trial.mask)))

    def _await_one(self, runs: Collection[Run]) -> None:
        assert runs, "the search wants nothing, and is not done"
        while not wait([run.future for run in runs], 0.1, FIRST_COMPLETED).done:
            self.experiment.lab.check_time()

    def _gather(self) -> None:
        self._await_one(self._running)
        # Runs that began together end together, and the next cuts are better for knowing of them all.
        ended = [run for run in self._running if run.future.done()]
        patience = 0.15 * max(run.watches[-1].seconds for run in ended)
        began = min(run.watches[-1].started or time.monotonic() for run in ended)
        if all(run.stopped for run in ended):
            wait([run.future for run in self._running if run.stopped])
        else:
            wait([r.future for r in self._running if (r.watches[-1].started or 0) <= began + patience], patience)
        for run in [run for run in self._running if run.future.done()]:
            trial = self._running.pop(run)
            if (seen := run.future.result()) is None:
                self.search.withdraw(trial)
            else:
                self._record(Entry(trial, self.experiment.judge.outcome(seen), seen, run in self._crowded))

    def _record(self, entry: Entry) -> None:
        self.log.append(entry)
        self.search.tell(entry.trial, entry.outcome)
        self._learn(entry)
        self.announce(entry)

    def announce(self, entry: Entry) -> None:
        lab, seen = self.experiment.lab, entry.seen
        suspects, runs_left = self._outlook()
        lab.notify(
            Ran(
                purpose=self._purpose or entry.trial.purpose,
                outcome=entry.outcome,
                label=self._labelled(entry.trial.mask),
                seconds=seen.seconds if seen else 0.0,
                cached=seen is None,
                output="\n".join(filter(None, [seen.unbuilt, seen.tail])) if seen and lab.options.verbose else "",
                runs=lab.runs().total,
                suspects=suspects,
                seconds_left=runs_left and lab.typical_seconds * max(runs_left / lab.workers**0.7, 1),
            )
        )

    def _label(self, mask: int) -> str:
        count = mask.bit_count()
        names = ", ".join(difference.change.name for difference in self._chosen(mask)) if count <= 3 else ""
        return f"good + {names or count}" if mask or names else "good"

    def _outlook(self) -> tuple[int, float | None]:
        """How many suspects are left, and about how many runs."""
        return 0, None

    def _keeps_apart(self, one: Trial, other: Trial) -> bool:
        """Whether two trials must not run at the same time."""
        return False

    def _learn(self, entry: Entry) -> None:
        """Called for each new entry."""

    def _steer(self) -> bool:
        """Called whenever the search has been asked. True means that things changed, and it must be asked again."""
        return False
