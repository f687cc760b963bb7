"""The search for causes, with all the second thoughts that real commands call for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from whybreak.engine.driver import Driver, Entry, Experiment
from whybreak.engine.review import Review
from whybreak.errors import SetupError
from whybreak.model.events import Notice, Provisional
from whybreak.model.outcome import Outcome, Purpose
from whybreak.runners.runner import Job
from whybreak.search import CauseSearch, Ending, Rigour, Trial
from whybreak.trial.cache import Cache
from whybreak.trial.hints import Hints
from whybreak.trial.judge import Observation

CANNOT_START = (126, 127)
"""What shells and `env` exit with when they cannot run a program."""
OTHERS_FOR_A_DOUBT = 8
"""Each time that so many more runs fail in another way, bad runs again: perhaps it mostly fails in that way too."""
OBSERVED = (0, 2)
"""The attempts at a baseline that are watched for hints. The second tells whether watching upset the first."""


class Inquiry(Driver[CauseSearch]):
    def __init__(
        self,
        experiment: Experiment,
        rigour: Rigour,
        hints: Hints | None,
        open_cache: Callable[[Experiment], Cache | None],
    ) -> None:
        self.rigour, self._hints, self._open_cache = rigour, hints, open_cache
        differences, requires = experiment.comparison.differences, experiment.comparison.requires()
        self.weights: Sequence[float] = hints.weights(differences) if hints else [1.0] * len(differences)
        super().__init__(experiment, lambda: CauseSearch(self.weights, requires, self.rigour), experiment.chosen)
        self.everything = self.search.space.everything
        self.good: Observation | None = None
        self.bad: Observation | None = None
        """The baseline runs that agreed with their labels."""
        self.set_aside: list[Entry] = []
        self._cache: Cache | None = None
        self._review = Review(self)
        self._prepared = False
        self._done_once: set[object] = set()

    @property
    def has_baselines(self) -> bool:
        return self.good is not None and self.bad is not None

    def with_rigour(self, **changes: int) -> None:
        self.rigour = replace(self.rigour, **changes)  # type: ignore[arg-type]
        self.replay()

    def _first_time(self, what: object) -> bool:
        fresh = what not in self._done_once
        self._done_once.add(what)
        return fresh

    def _tell_user(self, text: str, *, detail: bool = False) -> None:
        if self._first_time(text):
            self.experiment.lab.notify(Notice(text, detail))

    def _job(self, trial: Trial) -> Job:
        job = super()._job(trial)
        observed = trial.purpose is Purpose.BASELINE and trial.attempt in OBSERVED
        return self._hints.observing(job) if self._hints and observed else job

    def _keeps_apart(self, one: Trial, other: Trial) -> bool:
        """A cause's last run has none of its members beside it, or it might fail only by clashing with itself."""
        last = [Trial(f.mask, Purpose.VERIFICATION, self.rigour.confirm - 1) for f in self.search.answer.findings]
        return bool(one.mask & other.mask) and (one in last or other in last)

    def _learn(self, entry: Entry) -> None:
        if entry.trial.purpose is Purpose.BASELINE and entry.seen:
            (self._learn_bad if entry.trial.mask else self._learn_good)(entry, entry.seen)
        elif self._cache and entry.trial.purpose is Purpose.SEARCH:
            self._cache.save(entry.trial, entry.outcome)
        if entry.outcome is Outcome.PASS and entry.seen and self.experiment.judge.learn_pass(entry.seen):
            self._judge_anew()

    def _judge_anew(self) -> None:
        """The judge has learnt something. If that changes an outcome, the cache's are in doubt too."""
        if any(e.seen and self.experiment.judge.outcome(e.seen) is not e.outcome for e in self.log):
            self._drop(lambda entry: entry.seen is None)

    def _learn_good(self, entry: Entry, seen: Observation) -> None:
        if entry.outcome is not Outcome.PASS or seen.signature.status in CANNOT_START:
            if seen.signature.status in CANNOT_START and not self.good and not entry.crowded:
                raise SetupError(
                    f"The command cannot start in the good setup (exit {seen.signature.status}).", seen.tail
                )
            if not self.good and self.rigour.good_tries > 1:
                self._tell_user(
                    f"The good setup did not pass. Trying up to {self.rigour.good_tries} times; Ctrl-C stops."
                )
        elif not self.good:
            self.good = seen
            self.experiment.judge.learn_good(seen)
            self.experiment.lab.timed_baseline(max(seen.seconds, self.bad.seconds if self.bad else 0))
            self.replay()

    def _learn_bad(self, entry: Entry, seen: Observation) -> None:
        self.experiment.judge.learn_bad(seen)
        self._judge_anew()
        if entry.outcome is Outcome.BUG:
            self.bad = self.bad if self.bad and self.experiment.judge.outcome(self.bad) is Outcome.BUG else seen
            if self.good and not seen.signature.hung:
                self.experiment.lab.timed_baseline(seen.seconds)
        elif not self.bad and self.good and self.rigour.bad_tries > 1:
            self._tell_user(
                f"The bad setup did not show the failure. Trying up to {self.rigour.bad_tries} times, "
                "in case it is flaky; Ctrl-C stops."
            )

    def _steer(self) -> bool:
        if self._distrust_shortcuts() or self._prepare() or self._look_into_other_failure():
            return True
        if self.search.done:
            return self._take_a_second_look()
        answer = self.search.answer
        if self.search.ledger.flaky:
            self._tell_user("Runs of one trial disagree, so the command is flaky. Weighing each run as evidence.")
        for finding in answer.findings:
            if self._first_time(tuple(finding.members)):
                differences = self.experiment.comparison.differences
                self.experiment.lab.notify(Provisional(tuple(differences[i].change for i in finding.members)))
        return False

    def _prepare(self) -> bool:
        """Once the baselines are in, take their hints, and the outcomes of an earlier search."""
        if self._prepared or not (self.good and self.bad):
            return False
        self._prepared = True
        differences = self.experiment.comparison.differences
        if self._hints:
            self._hints.learn(self.good, self.bad)
            self.weights = self._hints.weights(differences)
            for line in self._hints.reasons(differences):
                self._tell_user(line, detail=True)
        self._cache = self._open_cache(self.experiment)
        if self._cache:
            made = {entry.trial: entry for entry in self.log if entry.trial.purpose is Purpose.SEARCH}
            cached = [Entry(trial, outcome) for trial, outcome in self._cache.load() if trial not in made]
            for entry in made.values():
                self._cache.save(entry.trial, entry.outcome)
            self.log += cached
            for entry in cached:
                self.announce(entry)
        self.replay()
        return True

    def _distrust_shortcuts(self) -> bool:
        """When runs disagree, first suspect those that were remembered, then those that ran side by side or watched."""
        cached = [entry.trial.mask for entry in self.log if entry.seen is None]
        contradicted = any(len(set(self.search.ledger.outcomes(mask))) > 1 for mask in cached)
        if not (self.search.answer.doubted or self.search.ledger.flaky or contradicted):
            return False
        if cached:
            self._tell_user("A fresh run disagrees with the cache. Searching without it.")
            self._drop(lambda entry: entry.seen is None)
            return True
        return self._go_one_at_a_time() or self._stop_observing()

    def _stop_observing(self) -> bool:
        for mask, label in ((0, Outcome.PASS), (self.everything, Outcome.BUG)):
            agreed = [outcome is label for outcome in self.search.ledger.outcomes(mask, Purpose.BASELINE)]
            if agreed == [False, True] and self._hints and self._hints.observes:
                if self.run_alone(mask, Purpose.BASELINE).outcome is not label:
                    self._tell_user("The command behaves differently when it is observed. Going on without that.")
                    self._hints.observes = False
                    self._start_over()
                return True
        return False

    def _go_one_at_a_time(self) -> bool:
        if not any(entry.crowded for entry in self.log):
            return False
        self._tell_user("Trials that ran side by side disagree, and may disturb each other. Going on one at a time.")
        self.experiment.lab.workers = 1
        self._start_over()
        return True

    def _start_over(self) -> None:
        self.stop_all()
        self.good = self.bad = None
        self.experiment.judge.targets.clear()
        self._prepared = False
        self._drop(lambda entry: entry.crowded or entry.trial.purpose is Purpose.BASELINE)

    def _drop(self, unwanted: Callable[[Entry], bool]) -> None:
        self.set_aside += filter(unwanted, self.log)
        self.log = [entry for entry in self.log if not unwanted(entry)]
        if self._cache:
            self._cache.forget()
        self.replay()

    def _look_into_other_failure(self) -> bool:
        """A failure of another kind may be a clash between trials, or the bug in other words."""
        judge = self.experiment.judge
        doubts = sum(entry.outcome is Outcome.OTHER for entry in self.log) // OTHERS_FOR_A_DOUBT
        for entry in [e for e in self.log if e.outcome in (Outcome.OTHER, Outcome.UNJUDGED) and self.has_baselines]:
            if entry.seen is None or entry.seen.unbuilt:
                continue
            if entry.crowded and self._first_time(judge.failures(entry.seen)):
                if self.run_alone(entry.trial.mask, entry.trial.purpose).outcome is not entry.outcome:
                    self._go_one_at_a_time()
                return True
            alike = self.bad and self.bad.signature.status == entry.seen.signature.status
            if alike and entry.outcome is Outcome.OTHER and (translated := self._review.of_language(entry.trial.mask)):
                self.set_aside.append(translated)
                self._judge_anew()
                return True
            doubtful = alike or self.search.ledger.flaky or len(self.search.ledger.sets(Outcome.BUG)) == 1
            if entry.outcome is Outcome.OTHER and doubtful and not judge.wary and self._first_time(("bad", doubts)):
                self.run_alone(self.everything, Purpose.BASELINE)
                if len(judge.targets) > 1:
                    self.run_alone(self.everything, Purpose.BASELINE)
                return True
        return False

    def _take_a_second_look(self) -> bool:
        if self.search.answer.ending is not Ending.FOUND:
            return self._go_one_at_a_time()
        if learnt := self._review.of_answer():
            self._drop(lambda entry: entry.seen is None)
        return learnt

    def _label(self, mask: int) -> str:
        return "bad" if mask == self.everything else super()._label(mask)

    def _outlook(self) -> tuple[int, float | None]:
        answer = self.search.answer
        return answer.suspects.bit_count(), answer.runs_left if self._prepared else None
