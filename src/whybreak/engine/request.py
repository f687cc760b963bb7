"""From what the user asked for to a redacted report, whatever happens on the way."""

import os
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from whybreak import runners, system
from whybreak.engine import usage
from whybreak.engine.comparison import Comparison, compare
from whybreak.engine.diagnosis import Diagnosis
from whybreak.engine.driver import Experiment
from whybreak.engine.lab import Lab, OutOfBudget
from whybreak.engine.setups import Setups, Sources, read_setups
from whybreak.errors import InputError, Interrupted, ResetError, SetupError
from whybreak.factors.factor import Context
from whybreak.folders import project_root, scratch_folder, write_private
from whybreak.git import check_out
from whybreak.model.events import Event, Notice
from whybreak.model.options import Options
from whybreak.model.plan import readable
from whybreak.model.report import Diff, Excerpt, Report, Status
from whybreak.report.redact import Redactor
from whybreak.report.saved import to_json
from whybreak.runners import call
from whybreak.runners.files import keep_original
from whybreak.runners.runner import Runner, Venue
from whybreak.trial import cache
from whybreak.trial.hints import Hints
from whybreak.trial.judge import matcher_of
from whybreak.trial.services import remote_services
from whybreak.trial.signature import last_lines
from whybreak.trial.stdin import SharedInput


@dataclass(frozen=True)
class Request:
    good: Sources
    bad: Sources
    command: Sequence[str] | call.Check | None
    options: Options
    observer: Callable[[Event], None] | None = None
    confirm: Callable[[Sequence[str]], bool] | None = None
    stdin: int | None = None


class Session:
    """Everything that leaves it has been through its one redactor."""

    def __init__(self, request: Request) -> None:
        self._request, self._options = request, request.options
        self.redactor = Redactor(enabled=not request.options.show_values)
        self.redactor.learn([*os.environ.items(), *request.options.env.items()])
        self.command: Sequence[str] = () if callable(request.command) else request.command or ()
        self.redactor.learn_arguments([*self.command, *request.options.docker_run_args])
        self._diagnosis: Diagnosis | None = None
        self._runner: Runner | None = None

    def notify(self, event: Event) -> None:
        if self._request.observer:
            self._request.observer(self.redactor.deep(event))

    def diff(self) -> Diff:
        try:
            folder = usage.working_folder(self._options)
            setups = read_setups(self._request.good, self._request.bad, self._options, project_root(folder))
            comparison = self._compare(setups, folder, None, None)
        except (InputError, SetupError) as error:
            raise InputError(self.redactor.deep(str(error))) from None
        changes = tuple(difference.change for difference in comparison.differences)
        return self.redactor.deep(
            Diff(changes=changes, not_varied=tuple(comparison.not_varied), notes=tuple(comparison.notes))
        )

    def bisect(self) -> Report:
        """Raises InputError before anything runs, and Interrupted, which carries the report so far."""
        began = time.monotonic()
        report = Report(status="error", matcher=matcher_of(self._options))
        stop: tuple[Status, str] | None = None
        try:
            with ExitStack() as stack:
                self._diagnosis = self._prepare(stack)
                self._diagnosis.run()
        except InputError as error:
            raise InputError(self.redactor.deep(str(error))) from None
        except KeyboardInterrupt as interrupt:
            number = interrupt.signal if isinstance(interrupt, Interrupted) else int(signal.SIGINT)
            report, stop = structs.replace(report, interrupted_by=number), ("inconclusive", "Interrupted.")
        except OutOfBudget as error:
            stop = "inconclusive", str(error)
        except SetupError as error:
            output = last_lines(error.output, self.redactor.text, 30)
            report = structs.replace(report, excerpts=(Excerpt("The step", None, output),) if output else ())
            stop = "setup_failed", str(error)
        except ResetError as error:
            stop = "reset_failed", str(error)
        except Exception as error:
            self.notify(Notice(traceback.format_exc(), detail=True))
            stop = ("error", f"This is a bug in whybreak ({type(error).__name__}: {error}). --verbose shows where.")
        report = self._finish(report, stop, time.monotonic() - began)
        if report.interrupted_by:
            raise Interrupted(report.interrupted_by, report)
        return report

    def _finish(self, report: Report, stop: tuple[Status, str] | None, seconds: float) -> Report:
        command = tuple(map(readable, self.command))
        where = self._runner.where if self._runner else ""
        report = structs.replace(report, command=command, where=where, seconds=round(seconds, 3))
        if self._diagnosis:
            report = self._diagnosis.report(report, stop)
        elif stop:
            report = structs.replace(report, status=stop[0], message=stop[1])
        report = self.redactor.deep(report)
        if self._options.report_json:
            try:
                write_private(Path(self._options.report_json), to_json(report))
            except OSError as error:
                report = structs.replace(report, notes=(*report.notes, f"The report was not saved: {error.strerror}."))
        return report

    def _prepare(self, stack: ExitStack) -> Diagnosis:
        request, options = self._request, self._options
        usage.check_options(options)
        folder = usage.working_folder(options)
        project = project_root(folder)
        setups = read_setups(request.good, request.bad, options, project)
        setups.check_runnable(options, has_command=bool(request.command))
        usage.check_outputs(options, setups.paths)
        venue, runner, comparison = self._stage(stack, setups, project, folder)
        recording, scratch, folder = setups.recording, venue.scratch, project / venue.folder
        if options.write_repro:
            comparison.repros(comparison.differences, Path(options.write_repro))
        self._warn_of_services(comparison, runner)
        if options.config_output and runner.site.is_host:
            for original in filter(None, (keep_original(name) for name in comparison.plan(()).files)):
                self.notify(Notice(f"What stood at {options.config_output} is kept as {original}."))

        junit = None
        if options.junit:
            path = Path(os.path.normpath(folder / options.junit))
            junit = path.relative_to(project).as_posix() if path.is_relative_to(project) else str(path)
        stdin = SharedInput.of(request.stdin, scratch)
        lab = Lab(runner, options, self.redactor, self.notify, stdin, junit, inline=callable(request.command))
        stack.callback(lab.close)
        if lab.workers > 1 and (reason := runner.one_at_a_time or self._shared_file(runner, project, junit)):
            lab.workers = 1
            self.notify(Notice(f"Trials run one at a time: {reason}."))

        hints = Hints(venue, runner, self.command) if options.hints else None

        def open_cache(experiment: Experiment) -> cache.Cache | None:
            if not options.cache or callable(request.command):
                return None
            plans = [experiment.comparison.plan(chosen) for chosen in ((), experiment.comparison.differences)]
            keys = [difference.key for difference in experiment.comparison.differences]
            return cache.open_cache(venue, runner, experiment.command, plans, keys, stdin.digest() if stdin else "")

        return Diagnosis(lab, comparison, self.command, recording, hints, open_cache)

    def _stage(self, stack: ExitStack, setups: Setups, project: Path, folder: Path) -> tuple[Venue, Runner, Comparison]:
        """Settle what runs where, and what differs. A capsule's replay starts in the same way."""
        request, options = self._request, self._options
        recording = setups.recording
        if not request.command:
            self.command = recording.command or ()
            if not self.command:
                raise InputError("There is no command to run. Put it after --, as in: whybreak bisect ... -- pytest -q")
        if recording.folder is not None and options.cwd is None:
            folder = project / recording.folder

        scratch = stack.enter_context(scratch_folder())
        source = check_out(project, recording.commit, scratch / "commit") if recording.commit else project
        venue = Venue(
            project, source, folder.relative_to(project).as_posix(), scratch, options, setups.trusted, self.notify
        )
        if callable(request.command):
            if not setups.trusted and options.sandbox:
                raise InputError("A callable runs in this process, outside any sandbox. It needs sandbox=False.")
            runner = stack.enter_context(call.open_runner(venue, request.command))
        else:
            runner = stack.enter_context(runners.open_runner(venue))
        self._runner = runner
        return venue, runner, self._compare(setups, folder, runner, source)

    def _compare(self, setups: Setups, folder: Path, runner: Runner | None, source: Path | None) -> Comparison:
        project = project_root(usage.working_folder(self._options))
        context = Context(
            project=project,
            source=source or project,
            folder=folder,
            options=self._options,
            good=setups.good,
            bad=setups.bad,
            command=self.command,
            inherited=runner.inherited if runner else system.environment(),
            site=runner.site if runner else None,
            notify=self.notify,
        )
        comparison = compare(setups, context)
        self.redactor.learn(comparison.values())
        return comparison

    def _shared_file(self, runner: Runner, project: Path, junit: str | None) -> str | None:
        if not runner.site.is_host:
            return None  # each container has its own files
        output = self._options.config_output
        if output and not Path(output).resolve().is_relative_to(project):
            return "they share the --config-output file, which lies outside the project"
        return "they share the --junit file, which lies outside the project" if junit and os.path.isabs(junit) else None

    def _warn_of_services(self, comparison: Comparison, runner: Runner) -> None:
        if not comparison.count:
            return
        values = comparison.values()
        replaced = {name for name, _ in values}
        services = remote_services([*values, *(item for item in runner.inherited.items() if item[0] not in replaced)])
        if services:
            listed = ", ".join(services)
            self.notify(
                Notice(f"Trials mix the two setups, and will be given these remote services: {listed}.", urgent=True)
            )
            if self._request.confirm and not self._request.confirm(services):
                raise InputError("Nothing ran. Point those names elsewhere with --env NAME=value, or add --yes.")
