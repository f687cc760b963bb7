"""Record this machine's setup, and a run in it, as a capsule."""

import io
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from whybreak import __version__, system
from whybreak.builders.runtime.current import current
from whybreak.capsules import packages
from whybreak.capsules.fields import fitting
from whybreak.capsules.packages import RuntimeName
from whybreak.capsules.privacy import Privacy, Private
from whybreak.capsules.repository import record_repository
from whybreak.capsules.running import Ran
from whybreak.capsules.spelling import spell
from whybreak.capsules.variables import Hasher, record_variables
from whybreak.folders import folders_near
from whybreak.installed import python_of, run_in_own_environment
from whybreak.model.capsule import Capsule, LeftOut, Machine, Repository, Run, RuntimeVersion, Text
from whybreak.model.plan import HOME, PROJECT
from whybreak.model.signature import FailedTest
from whybreak.report.redact import Redactor
from whybreak.trial.signature import last_lines, signature_of

OUTPUT_LINES = 60
_DOTENV = re.compile(r"\.env.*|.*\.(flask)?env")
_STAND_INS = {PROJECT: "/whybreak/project", HOME: "/whybreak/home"}
"""A signature normalises paths, so it must see these folders as paths."""


class Recorder:
    def __init__(self, project: Path, folder: Path, command: Sequence[str] = (), secrets: Sequence[str] = ()) -> None:
        self._project, self._folder, self._command = project, folder, command
        self.environment = system.environment()
        self._left_out: list[LeftOut] = []
        self._privacy = Privacy(project, Redactor())
        dotenv = _dotenv_values(folders_near(folder, project))
        known = [*self.environment.items(), *dotenv, *(("SECRET", s) for s in secrets)]
        self._privacy.redactor.learn((name, self._privacy.portable(value)) for name, value in known)
        self._privacy.redactor.learn_arguments([self._privacy.portable(word) for word in command])

    def repository(self, own_file: Path | None = None) -> Repository | None:
        return record_repository(self._project, own_file, self._privacy, self._left_out)

    def working_folder(self) -> str:
        return self._privacy.exact(self._folder.relative_to(self._project).as_posix())

    def run(self, ran: Ran, folder: str) -> Run:
        words, redacted = [], False
        for position, word in enumerate(self._command):
            try:
                words.append(fitting(self._privacy.exact(word), Text, "so long an argument"))
            except Private as why:
                words.append(self._privacy.shown(word)[:1000])
                self._left_out.append(LeftOut(f"argument {position}", f"{why}, so the command must be given after --"))
                redacted = True

        def with_paths(line: str) -> str:
            return _replaced(self._privacy.blurred(line), _STAND_INS)

        def spelled(line: str) -> str:
            return spell(_replaced(line, {path: placeholder for placeholder, path in _STAND_INS.items()}))

        found = signature_of(ran.output, ran.status, with_paths, hung=ran.status is None)
        signature = structs.replace(
            found,
            tests=tuple(FailedTest(spelled(test.name), spelled(test.error)) for test in found.tests),
            **{tier: tuple(map(spelled, getattr(found, tier))) for tier in ("raised", "errors", "lines")},
        )
        output = last_lines(ran.output, self._privacy.shown, OUTPUT_LINES)
        lines = tuple(output.split("\n")) if output else ()
        return Run(tuple(words), folder, ran.status, round(ran.seconds, 3), signature, lines, redacted)

    def capsule(
        self,
        run: Run,
        repository: Repository | None,
        machine: Machine,
        programs: Mapping[RuntimeName, str],
        include: Sequence[str] = (),
        hasher: Hasher | None = None,
    ) -> Capsule:
        """`programs` names the runtimes to record, each with the program whose runtime it is."""
        environment, privacy, left_out = self.environment, self._privacy, self._left_out
        if run_in_own_environment(self._command):
            left_out.append(LeftOut("Python and its packages", "uv made an environment of its own for this run"))
            programs = {name: program for name, program in programs.items() if name != "python"}
        python = "python" in programs and python_of(programs["python"], environment, self._project)
        runtimes = {}
        for name, program in sorted(programs.items()):
            if found := current(name, (name == "python" and python) or program, environment, self._folder):
                try:
                    runtimes[name] = fitting(found.version, RuntimeVersion, "such a version")
                except Private as why:
                    left_out.append(LeftOut(name, str(why)))
        return Capsule(
            format="whybreak-capsule",
            version=1,
            made_by=f"whybreak {__version__}",
            run=run,
            repository=repository,
            machine=structs.replace(
                machine, os=privacy.shown(machine.os), locale=machine.locale and privacy.shown(machine.locale)
            ),
            runtimes=runtimes,
            variables=record_variables(environment, include, hasher, privacy, left_out),
            salt_id=hasher.salt_id if hasher else None,
            python_packages=packages.record_python(python, environment, self._project, privacy, left_out)
            if python
            else None,
            python_environment=packages.environment_within(self._project, python, privacy) if python else None,
            npm_packages=packages.record_npm(self._command, self._folder, self._project, privacy, left_out)
            if "node" in programs
            else None,
            left_out=tuple(left_out),
        )


def _replaced(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _dotenv_values(folders: Sequence[Path]) -> list[tuple[str, str]]:
    """A program that reads its own .env may print a secret that is in no variable of ours."""
    files = [file for folder in folders for file in folder.glob("*env*") if _DOTENV.fullmatch(file.name)]
    values: list[tuple[str, str]] = []
    for file in (file for file in files if file.is_file() and file.suffix not in (".example", ".sample", ".template")):
        from dotenv.parser import parse_stream

        with suppress(OSError), file.open("rb") as opened:
            bindings = parse_stream(io.StringIO(os.fsdecode(opened.read(2**18))))
            values += [(binding.key, binding.value) for binding in bindings if binding.key and binding.value]
    return values
