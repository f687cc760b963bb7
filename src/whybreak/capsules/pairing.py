"""Make two sides, of which one at least is a capsule, fit to be compared."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whybreak import system
from whybreak.capsules.machine import record_machine
from whybreak.capsules.packages import RuntimeName
from whybreak.capsules.parts import parts_of, recording_of
from whybreak.capsules.recording import Recorder
from whybreak.capsules.spelling import unspell
from whybreak.errors import InputError
from whybreak.git import head_of
from whybreak.model.capsule import Capsule, LeftOut, NpmTree, Repository
from whybreak.model.captured import CapsuleSetup
from whybreak.model.options import Options
from whybreak.model.setup import Recording, Setup
from whybreak.report.secrets import names_a_secret
from whybreak.trial.hints import knowledge, source

HERE = "this machine"
MOST_ASKED_FOR = 8
OF_THE_MACHINE = frozenset(
    """
    CONDA_PREFIX HOME LOGNAME OLDPWD PATH PWD SHELL SHLVL TEMP TMP TMPDIR USER USERNAME USERPROFILE VIRTUAL_ENV _
    """.split()
)


def paired(good: Setup | None, bad: Setup | None, project: Path) -> tuple[CapsuleSetup, CapsuleSetup]:
    """This machine stands for a side that is left out, and for the kinds that a side which is no capsule lacks."""
    given = next(setup for setup in (bad, good) if isinstance(setup, CapsuleSetup))
    one = good if isinstance(good, CapsuleSetup) else _this_machine(given.capsule, project, with_edits=False)
    other = bad if isinstance(bad, CapsuleSetup) else _this_machine(given.capsule, project, with_edits=True)
    old, new = _evened(one, other.capsule), _evened(other, one.capsule)
    reasons = _reasons(old, new, project, both_ran=one.ran and other.ran)
    repository = given.capsule.repository
    # With no commit named, the working tree would show a stranger the files that git ignores, such as .env.
    recording = recording_of(new, project, repository.commit if repository else head_of(project))
    if not other.ran:
        recording = replace(recording, signature=None, output="")
        if bad and bad.recording:
            recording = replace(recording, signature=bad.recording.signature, output=bad.recording.output)

    def finished(
        side: CapsuleSetup, capsule: Capsule, named: Setup | None, recording: Recording | None
    ) -> CapsuleSetup:
        own = named.parts if named else ()
        label, kinds = named.label if named else HERE, {part.kind for part in own}
        parts = parts_of(capsule, label, reasons, with_hashes=old.salt_id == new.salt_id)
        notes = (*(named.notes if named else ()), *(_notes(one, other, recording, project) if recording else ()))
        parts = (part for part in parts if part.kind not in kinds)
        return replace(side, label=label, parts=(*parts, *own), recording=recording, notes=notes, capsule=capsule)

    return finished(one, old, good, None), finished(other, new, bad, recording)


def alone(setup: CapsuleSetup, project: Path) -> tuple[CapsuleSetup, CapsuleSetup]:
    """A capsule on both sides, so that all that differs is what cannot be rebuilt on this machine."""
    machine = structs.replace(record_machine(project, os.environ), time_zone=setup.capsule.machine.time_zone)
    return paired(replace(setup, capsule=structs.replace(setup.capsule, machine=machine)), setup, project)


def _this_machine(like: Capsule, project: Path, *, with_edits: bool) -> CapsuleSetup:
    """Nothing that the capsule names is run, and no variable is taken but the harmless ones."""
    own = project / ".venv" / system.SCRIPTS / "python"
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    runner = "poetry" if (project / "poetry.lock").exists() else "python"  # Poetry is asked where its own is
    python = "python" if active else str(own) if own.exists() else runner
    programs: dict[RuntimeName, str] = {name: python if name == "python" else name for name in like.runtimes}
    folder = project / (like.npm_packages.folder if like.npm_packages else ".")
    recorder = Recorder(project, folder if folder.is_dir() and folder.resolve().is_relative_to(project) else project)
    repository = recorder.repository() if with_edits else like.repository and Repository(like.repository.commit)
    capsule = recorder.capsule(like.run, repository, record_machine(project, recorder.environment), programs)
    if not (active or own.exists() or _is_set_up(capsule, like)):
        capsule = structs.replace(capsule, python_packages=None)
    variables = {n: value for n, value in capsule.variables.items() if value or value == "" or n in OF_THE_MACHINE}
    return CapsuleSetup(HERE, (), trusted=False, capsule=structs.replace(capsule, variables=variables), ran=False)


def _is_set_up(here: Capsule, like: Capsule) -> bool:
    """Whether a shared Python has the project installed. If not, its packages are those of other work."""
    wanted = like.python_packages or {}
    telling = {name for name, entry in wanted.items() if entry.local is not None} or wanted.keys()
    return len(telling & (here.python_packages or {}).keys()) * 2 >= len(telling)


def _evened(side: CapsuleSetup, other: Capsule) -> Capsule:
    """Every trial needs each runtime and kind of packages that either side has.

    A run that was made with no packages had none. A clone with none has merely not been set up yet.
    """
    capsule = side.capsule
    borrowed: list[str] = [name for name in other.runtimes if name not in capsule.runtimes]
    python, npm = capsule.python_packages, capsule.npm_packages
    if python is None and other.python_packages:
        python, borrowed = other.python_packages, [*borrowed, "Python packages"]
    if npm is None and other.npm_packages:
        had_none = side.ran and "node" in capsule.runtimes
        npm = NpmTree(other.npm_packages.folder, {}) if had_none else other.npm_packages
        borrowed += ["npm packages"] * (not had_none)
    why = f"{side.label} has none installed, so every trial takes the other side's"
    return structs.replace(
        capsule,
        runtimes=other.runtimes | capsule.runtimes,
        python_packages=python,
        npm_packages=npm,
        left_out=(*capsule.left_out, *(LeftOut(name, why) for name in borrowed)),
    )


def _reasons(good: Capsule, bad: Capsule, project: Path, *, both_ran: bool) -> dict[str, str]:
    """Why each variable without a value is not varied. The likeliest get a line to send to the reporter."""
    old, new = good.variables, bad.variables
    names = {name for side in (old, new) for name, value in side.items() if not isinstance(value, str)}
    withheld = {entry.name for entry in (*good.left_out, *bad.left_out)}
    secret = {name for name in names if names_a_secret(name) or name in withheld}
    hashed = {name for name in names if old.get(name) and new.get(name)} if good.salt_id == bad.salt_id else set()
    equal = {name for name in hashed if old[name] == new[name]}
    askable = {name for name in names - equal - secret - OF_THE_MACHINE if not knowledge.is_label(name)}
    if len(askable) > MOST_ASKED_FOR:
        differing = hashed | (old.keys() ^ new.keys()) if both_ran else set()
        named = source.words_of((), project, project) | set(source.WORD.findall(" ".join(bad.run.output)))
        ranked = [*sorted(askable & named), *sorted(askable & differing - named)]
        askable = set(ranked[:MOST_ASKED_FOR])
    asked = sorted(askable)
    words = [word for name in asked for word in ("--include-env", name)]
    command = [unspell(word, project=".", home="~") for word in bad.run.command]
    line = shlex.join(["whybreak", "capture", *words, "--", *command])
    return (
        dict.fromkeys(names, "value not captured; capturing with --include-env NAME records one")
        | dict.fromkeys(asked, f"value not captured; ask for a new capsule from `{line}`")
        | dict.fromkeys(secret, "value not captured, since a capsule never holds a secret")
        | dict.fromkeys(names & OF_THE_MACHINE, "belongs to the machine that it was captured on")
    )


def _notes(good: CapsuleSetup, bad: CapsuleSetup, recording: Recording, project: Path) -> Iterator[str]:
    old, new = good.capsule, bad.capsule
    if old.salt_id and new.salt_id and old.salt_id != new.salt_id:
        yield "The capsules were made with different salts, so their hashes cannot be compared."
    if (old.run.command, old.run.folder) != (new.run.command, new.run.folder):
        yield f"The capsules differ in their command or folder. Trials take those of {bad.label}."
    if not any(side.capsule.repository for side in (good, bad) if side.ran):
        where = "this clone's HEAD" if recording.commit else "the files of this folder"
        yield f"No commit was captured, so trials run on {where}, and the code may not be the same."
    if recording.commit and (project / ".gitmodules").exists():
        yield "Trials run on a checkout without the project's submodules."
    if old.machine.time_zone != new.machine.time_zone:
        yield "Where TZ was unset, the system's time zone stands for it."


def check_runnable(good: CapsuleSetup, bad: CapsuleSetup, options: Options, *, has_command: bool) -> None:
    by_status = options.contains is None and options.matches is None and options.junit is None
    passed = [side.capsule.run.status == 0 for side in (good, bad)]
    if by_status and bad.ran and passed[1]:
        advice = "The two look swapped." if good.ran and not passed[0] else "Capture a run that fails."
        raise InputError(f"The run in {bad.label} did not fail, so there is nothing to explain. {advice}")
    if by_status and good.ran and not passed[0]:
        raise InputError(f"The run in {good.label} did not pass, so it is no good setup. Capture a run that passes.")
    old, new = good.capsule.repository, bad.capsule.repository
    if old and new and old.commit != new.commit:
        raise InputError(
            f"{good.label} is at the commit {old.commit[:12]} and {bad.label} at {new.commit[:12]}. Capture both at "
            f"one commit. If the code is what differs, use: git bisect start {new.commit[:12]} {old.commit[:12]}"
        )
    check_replayable(bad, has_command=has_command)


def check_replayable(setup: CapsuleSetup, *, has_command: bool) -> None:
    if setup.capsule.run.command_redacted and not has_command:
        shown = shlex.join(setup.capsule.run.command)
        raise InputError(f"An argument of the captured command was redacted: {shown}. Give the command after --.")
