"""Rebuild a capsule's setup, and run its command or a shell there."""

import os
import posixpath
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from msgspec import structs

from whybreak.capsules.pairing import alone, check_replayable
from whybreak.capsules.patching import patched, read_patch
from whybreak.engine import usage
from whybreak.engine.comparison import Comparison
from whybreak.engine.lab import Lab
from whybreak.engine.request import Request, Session
from whybreak.engine.setups import Setups
from whybreak.errors import InputError, ResetError, SetupError
from whybreak.folders import project_root
from whybreak.model.capsule import AN_EDIT, Run
from whybreak.model.events import Notice, Working
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.plan import Plan, readable
from whybreak.model.replay import PatchVerdict, Replay, Verdict
from whybreak.model.report import Check, Excerpt
from whybreak.model.setup import Recording
from whybreak.runners.docker import DockerRunner
from whybreak.runners.runner import Job, Runner, Watch
from whybreak.runners.sandbox import SandboxRunner
from whybreak.sources import capsule as capsule_source
from whybreak.sources.document import locate
from whybreak.trial.judge import Judge, Observation
from whybreak.trial.likeness import Comparer
from whybreak.trial.signature import last_lines

RUNS = 3
_VERDICTS: dict[Outcome | None, tuple[Verdict, str]] = {
    Outcome.BUG: ("reproduced", "Reproduced: it fails here as it did in the capsule."),
    Outcome.OTHER: (
        "different_failure",
        "Different failure: it fails here, but not as in the capsule. It may lack something that was not rebuilt, "
        "or a network (--network). --shell lets you look around.",
    ),
    Outcome.PASS: (
        "not_reproduced",
        "Not reproduced: it passes here. The cause may be among what was not rebuilt; "
        "--env NAME=value supplies a value.",
    ),
    Outcome.UNJUDGED: ("inconclusive", "Inconclusive: the runs timed out or exited 125. --timeout sets another limit."),
    None: ("flaky", "Flaky: runs of the same setup disagree. `whybreak bisect` can still find a cause."),
}
_PATCH_VERDICTS: dict[Outcome | None, tuple[PatchVerdict, str]] = {
    Outcome.PASS: ("cured", "The patch cures it."),
    Outcome.BUG: ("not_cured", "The patch does not cure it."),
    Outcome.OTHER: ("different_failure", "The patch does not cure it: it now fails differently."),
    Outcome.UNJUDGED: ("inconclusive", "With the patch, the runs timed out or exited 125."),
    None: ("flaky", "With the patch it is flaky, so it is not cured."),
}
_CANNOT_TELL: tuple[PatchVerdict, str] = (
    "inconclusive",
    "Inconclusive: it still fails with the patch, but even without it the error here is not quite the captured one. "
    "Ask for the files and edits that the capsule lacks.",
)
_MANIFESTS = ("package.json", "pyproject.toml", "requirements", "package-lock.json")


@dataclass(frozen=True)
class _Stage:
    run: Run
    recording: Recording
    runner: Runner
    comparison: Comparison
    plan: Plan
    patched: Plan | None
    lacks_files: bool


class Replayer(Session):
    def __init__(self, request: Request, label: str, patch: Path | None) -> None:
        super().__init__(request)
        self._label, self._patch = label, patch

    @contextmanager
    def _staged(self, *, for_shell: bool) -> Iterator[_Stage]:
        try:
            usage.check_options(self._options)
            folder = usage.working_folder(self._options)
            project = project_root(folder)
            patch = read_patch(self._patch) if self._patch else None
            setup = capsule_source.read(locate(self._label, project))
            run = setup.capsule.run
            if not for_shell:
                check_replayable(setup, has_command=bool(self.command))
                if run.status == 0 and not (self._options.contains or self._options.matches):
                    raise InputError(f"The run in {self._label} did not fail, so there is nothing to reproduce.")
            setups = Setups([alone(setup, project)], [])
            with ExitStack() as stack:
                venue, runner, comparison = self._stage(stack, setups, project, folder)
                plan = (comparison.widened() or comparison).plan(())
                fixed = None if patch is None else patched(plan, patch, venue)
                repository, left_out = setup.capsule.repository, setup.capsule.left_out
                lacks = bool(repository and repository.untracked) or any(AN_EDIT in one.reason for one in left_out)
                yield _Stage(run, setups.recording, runner, comparison, plan, fixed, lacks)
        except InputError as error:
            raise InputError(self.redactor.deep(str(error))) from None

    def replay(self) -> Replay:
        began = time.monotonic()
        try:
            with self._staged(for_shell=False) as stage:
                result = self._judged(stage)
        except SetupError as error:
            output = last_lines(error.output, self.redactor.text, 30)
            result = Replay(
                status="setup_failed", message=str(error), excerpts=(Excerpt("The step", None, output),) * bool(output)
            )
        except ResetError as error:
            result = Replay(status="reset_failed", message=str(error))
        where, seconds = self._runner.where if self._runner else "", round(time.monotonic() - began, 3)
        return self.redactor.deep(structs.replace(result, command=_shown(self.command), where=where, seconds=seconds))

    def _judged(self, stage: _Stage) -> Replay:
        lab = Lab(stage.runner, self._options, self.redactor, self.notify, None, None, inline=False)
        recorded = stage.recording.signature
        assert recorded
        judge = Judge(self._options, Comparer(), recorded)
        if recorded.hung:
            lab.timed_baseline(min(stage.run.seconds, 3600) / 10)
        try:
            seen = self._runs(lab, stage.plan, "Running the command")
            for observation in seen:
                judge.learn_bad(observation)
            outcome, check, odd = _tally("The capsule's setup", judge, seen, Outcome.BUG)
            status, message = _VERDICTS[outcome]
            checks, patch = [check], None
            notes = list(stage.comparison.notes)
            if stage.patched and outcome is Outcome.BUG:
                is_steady = len({one.signature.tests or one.signature.raised for one in seen}) == 1
                strays = is_steady and judge.is_as_recorded(seen[0]) is False and stage.lacks_files
                seen = self._runs(lab, stage.patched, "Running the command with the patch")
                outcome, check, odd = _tally("With the patch", judge, seen, Outcome.PASS)
                failed = outcome in (Outcome.BUG, Outcome.OTHER)
                patch, message = _CANNOT_TELL if strays and failed else _PATCH_VERDICTS[outcome]
                checks.append(check)
                touched = (name for name, data in stage.patched.files.items() if data != stage.plan.files.get(name))
                if any(posixpath.basename(name).startswith(_MANIFESTS) for name in touched):
                    notes.append("The packages stay those of the capsule, whatever the patch asks for.")
            elif stage.patched:
                notes.append("The patch was not tried: only a failure that always shows here can be seen to be cured.")
        finally:
            lab.close()
        captured = [Excerpt("The captured run", recorded.status, stage.recording.output)]
        return Replay(
            status=status,
            patch=patch,
            message=message,
            failure=judge.comparer.headline(recorded),
            checks=tuple(checks),
            excerpts=(*odd, *captured * (status == "different_failure")),
            not_varied=tuple(stage.comparison.not_varied),
            notes=tuple(notes),
            runs=lab.runs().total,
        )

    def _runs(self, lab: Lab, plan: Plan, title: str) -> list[Observation]:
        seen, count = [], self._options.verify or RUNS
        for done in range(count):
            self.notify(Working(title, done, count))
            observation = lab.start(lambda: lab.job(self.command, plan), Purpose.BASELINE).future.result()
            assert observation
            seen.append(observation)
        return seen

    def shell(self) -> int:
        on_terminal = os.isatty(0) and os.isatty(1)
        size = shutil.get_terminal_size()
        script = f'stty rows {size.lines} cols {size.columns} 2>/dev/null; exec "$(command -v bash || echo sh)" -i'
        argv = ["/bin/sh", "-c", script] if on_terminal else ["/bin/sh"]
        self._request = Request(None, self._label, argv, self._options, self._request.observer)
        self.command = argv
        with self._staged(for_shell=True) as stage:
            command = shlex.join(_shown(stage.recording.command or stage.run.command))
            self.notify(Notice(f"A shell in {stage.runner.where}. Its changes end with it. The command was: {command}"))
            plan = stage.patched or stage.plan
            if on_terminal and isinstance(stage.runner, SandboxRunner | DockerRunner):
                return stage.runner.converse(Job(argv, plan))
            watch = Watch(_show, lambda: float("inf"))
            return stage.runner.run(Job(argv, plan, _relay_input), watch).status or 0


def _tally(
    label: str, judge: Judge, seen: Sequence[Observation], hoped: Outcome
) -> tuple[Outcome | None, Check, list[Excerpt]]:
    """The outcome that all runs agree on, their counts, and the output of one that was not as hoped."""
    outcomes = [judge.outcome(observation) for observation in seen]
    counts = Counter(outcomes)
    check = Check(label, counts[Outcome.BUG], counts[Outcome.PASS], counts[Outcome.OTHER], counts[Outcome.UNJUDGED])
    odd = [one for one, outcome in zip(seen, outcomes, strict=True) if outcome is not hoped]
    excerpts = [Excerpt("The run here", one.signature.status, one.tail) for one in odd[:1]]
    return outcomes[0] if len(counts) == 1 else None, check, excerpts


def _shown(command: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(readable, command))


def _show(chunk: bytes) -> None:
    while chunk:
        chunk = chunk[os.write(1, chunk) :]


def _relay_input(pipe: IO[bytes]) -> None:
    while chunk := os.read(0, 2**16):
        pipe.write(chunk)
        pipe.flush()
