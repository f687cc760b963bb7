"""Make runs: start them, time them, count them against the budget, and observe what they did."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median

from whybreak.errors import BuildError, SetupError
from whybreak.model.events import Event
from whybreak.model.options import Options
from whybreak.model.outcome import Purpose
from whybreak.model.plan import Plan
from whybreak.model.report import Runs
from whybreak.model.signature import Signature
from whybreak.report.redact import Redactor
from whybreak.runners.runner import Job, Runner, Watch
from whybreak.trial.judge import Observation, pattern_of
from whybreak.trial.output import Output
from whybreak.trial.signature import last_lines, reported_tests, signature_of
from whybreak.trial.stdin import SharedInput

HOUR = 3600.0
PATIENCE = 20.0
"""Seconds that a baseline gets beyond a derived timeout, since bad may only be slower than good."""
VOID_TRIES = 4


class OutOfBudget(Exception):
    """`--max-runs` or `--max-time` is used up."""


@dataclass(eq=False)
class Run:
    """A run that has been started. Its future gives None if it was stopped."""

    future: "Future[Observation | None]"
    watches: list[Watch]
    stopped: bool = False

    def stop(self) -> None:
        self.stopped = True
        for watch in self.watches:
            watch.cancelled = True


class Lab:
    def __init__(
        self,
        runner: Runner,
        options: Options,
        redactor: Redactor,
        notify: Callable[[Event], None],
        stdin: SharedInput | None,
        junit: str | None,
        *,
        inline: bool,
    ) -> None:
        """With `inline`, a lone worker is the calling thread, as a user's callable may expect."""
        self.runner, self.options, self.redactor, self.notify, self.stdin = runner, options, redactor, notify, stdin
        self._junit, self._inline = junit, inline and options.parallel == 1
        self._pattern = pattern_of(options)
        self._pool = ThreadPoolExecutor(options.parallel)
        self._runs: list[tuple[Purpose, Run]] = []
        self._began = time.monotonic()
        self._slowest_baseline: float | None = None
        self.workers = options.parallel

    def close(self) -> None:
        for _, run in self._runs:
            run.stop()
        self._pool.shutdown()

    @property
    def timeout(self) -> float:
        """The user's, or else a generous one derived from the baselines."""
        slowest = self._slowest_baseline
        derived = HOUR if slowest is None else round(10 + max(4 * slowest, min(10 * slowest, 120)))
        return self.options.timeout or derived

    def timed_baseline(self, seconds: float) -> None:
        self._slowest_baseline = max(self._slowest_baseline or 0.0, seconds)

    @property
    def typical_seconds(self) -> float:
        """Of the latest runs."""
        ended = [run.watches[-1].seconds for _, run in self._runs[-9:] if run.future.done() and not run.stopped]
        return median(ended) if ended else 0.0

    def runs(self) -> Runs:
        counts = Counter(p.value for p, run in self._runs for watch in run.watches if watch.started is not None)
        return Runs(**counts, total=counts.total())

    @property
    def runs_allowed(self) -> float:
        """How many more runs may start."""
        if self.options.max_runs is None:
            return float("inf")
        waiting = sum(not run.future.done() and run.watches[-1].started is None for _, run in self._runs)
        return self.options.max_runs - self.runs().total - waiting

    def check_time(self) -> None:
        if self.options.max_time and time.monotonic() - self._began > self.options.max_time:
            raise OutOfBudget(f"--max-time ({self.options.max_time:g} s) is used up.")

    def start(self, job: Callable[[], Job], purpose: Purpose) -> Run:
        """`job` is called on a worker, since planning a trial may take time and may fail."""
        self.check_time()
        if self.runs_allowed < 1:
            raise OutOfBudget(f"--max-runs ({self.options.max_runs}) is used up.")
        run = Run(Future(), [self._watch(purpose)])
        self._runs.append((purpose, run))
        if self._inline:
            run.future.set_result(self._observe(job, run, purpose))
        else:
            run.future = self._pool.submit(self._observe, job, run, purpose)
        return run

    def _watch(self, purpose: Purpose) -> Watch:
        patience = PATIENCE if purpose is Purpose.BASELINE and not self.options.timeout else 0.0
        return Watch(lambda chunk: None, lambda: self.timeout + patience)

    def job(self, command: Sequence[str], plan: Plan) -> Job:
        return Job(command, plan, self.stdin.write_to if self.stdin else None, [self._junit] if self._junit else [])

    def _observe(self, make_job: Callable[[], Job], run: Run, purpose: Purpose) -> Observation | None:
        redact = self.redactor.text
        for attempt in range(VOID_TRIES):
            if attempt:
                run.watches.append(self._watch(purpose))
            output, watch = Output(self._pattern), run.watches[-1]
            if run.stopped:
                return None
            try:
                watch.feed = output.feed
                job = make_job()
                ended = self.runner.run(job, watch)
            except BuildError as error:
                if purpose is Purpose.BASELINE:
                    raise
                return Observation(Signature(), tail=last_lines(error.output, redact), unbuilt=redact(str(error)))
            finally:
                watch.feed = lambda chunk: None
            if not ended.void:
                break
        else:
            raise SetupError(f"{VOID_TRIES} runs in a row were lost where they ran.", output.text())
        if self.stdin:
            self.stdin.check()
        if ended.status is None and run.stopped:
            return None
        text, baseline = output.text(), purpose is Purpose.BASELINE
        report = ended.collected.get(self._junit or "")
        return Observation(
            signature_of(text, ended.status, redact, hung=ended.status is None),
            watch.seconds,
            tail=last_lines(text, redact) if baseline or self.options.verbose else "",
            matched=output.matched(),
            junit=None if report is None else reported_tests(report, redact),
            text=text if baseline else "",
            probed=b"".join(data for name, data in ended.collected.items() if name != self._junit),
        )
