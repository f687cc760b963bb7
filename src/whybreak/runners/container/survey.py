"""Look around a container once, before any trial: its variables, its folders and its files."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from whybreak.errors import SetupError
from whybreak.factors.env.places import SHELL_STATE
from whybreak.model.plan import TEMPORARY, Plan
from whybreak.runners.container.script import Script, launch_of
from whybreak.runners.environment import Places

_LOOK = r"""
for wb_tool in cat env grep mkdir mv rm sleep; do
  command -v $wb_tool >/dev/null || wb_fail "Trials need the program $wb_tool, which is missing"
done
cat /proc/$$/environ; printf '\0'
cat /proc/self/environ; printf '\0'
printf '%s\0' "$PWD"
for wb_place in "${TMPDIR:-/tmp}" /tmp /dev/shm ''; do [ -d "$wb_place" ] && [ -w "$wb_place" ] && break; done
[ "$wb_place" ] || wb_fail "Trials need to write in /tmp or /dev/shm, and cannot"
printf '%s\0' "$wb_place"
if [ "$PWD" = / ]; then set -- *; else set -- * */*; fi
for wb_file; do [ ! -f "$wb_file" ] || printf '%s\0' "$wb_file"; done
wb_say ended 0
"""
NO_SHELL = re.compile(r"""["`]sh["`]:? (executable file )?not found|sh: no such file""")


def inside(path: Path) -> str:
    """Where a container sees a folder of ours: at its own path."""
    return "/" + path.as_posix().removeprefix(path.drive).lstrip("/")


def survey_script(*before: str) -> Script:
    return Script().add(*before, _LOOK)


@dataclass(frozen=True)
class Survey:
    variables: Mapping[str, str]
    lost: Mapping[str, str]
    """Those of them that the container's shell drops or changes."""
    folder: str
    """The container's own working folder."""
    temporary: str
    files: frozenset[str]
    """In the working folder and one level below it."""

    @classmethod
    def read(cls, output: bytes, *, fresh: bool) -> "Survey":
        """With `fresh`, every trial has another container, and so another host name."""
        try:
            given, passed, rest = (part.split("\0") for part in os.fsdecode(output).split("\0\0", 2))
            folder, temporary, *files = rest
        except ValueError:
            raise SetupError("Trials need /proc in the container, and cannot read it.") from None
        passing = SHELL_STATE | ({"HOSTNAME"} if fresh else set())
        pairs = (entry.partition("=") for entry in given)
        variables = {name: value for name, _, value in pairs if name not in passing}
        lost = {name: value for name, value in variables.items() if f"{name}={value}" not in passed}
        return cls(variables, lost, folder, temporary.rstrip("/"), frozenset(filter(None, files)))

    @property
    def holds_code(self) -> bool:
        return self.folder != "/" and bool(self.files)

    def has_own_files_for(self, command: Sequence[str], local: Path) -> bool:
        """Whether a command names a file that the container has, and the local working folder lacks."""
        return any(name in self.files and not os.path.lexists(local / name) for name in _names_in(command))

    def lacks_files_for(self, command: Sequence[str], local: Path) -> bool:
        """Whether a command names a file that the local working folder has, and the container lacks."""
        return any(os.path.isfile(local / name) and name not in self.files for name in _names_in(command))


def _names_in(command: Sequence[str]) -> Iterable[str]:
    words = (posixpath.normpath(word) for argument in command for word in re.split(r"""[\s'"<>;|&()=:\0]+""", argument))
    return (word for word in (*words, *command) if not word.startswith("/") and "\0" not in word)


class Layout:
    """Where one run's things lie in the container. `folder` stands for the working folder of the project."""

    def __init__(self, survey: Survey, folder: str, within_project: str) -> None:
        self._survey, self.folder, self._within = survey, folder, within_project
        self.script = Script(survey.temporary)
        home = survey.variables.get("HOME", "/")
        self.places = Places(project=self.path("."), temporary=self.script.temporary, home=home)

    def path(self, name: str) -> str:
        """Of a name in a plan or a job: within the project, absolute, or under TEMPORARY."""
        if name.startswith(TEMPORARY):
            return self.places.fill(name)
        relative = name if name.startswith("/") else posixpath.relpath(f"/{name}", f"/{self._within}")
        return posixpath.normpath(posixpath.join(self.folder, relative))

    def files(self, plan: Plan) -> dict[str, bytes | None]:
        return {self.path(name): data for name, data in plan.files.items()}

    def collect(self, names: Iterable[str]) -> None:
        for name in names:
            self.script.collect(name, self.path(name))

    def launch(self, command: Sequence[str], changes: Mapping[str, str | None]) -> str:
        argv = [self.places.fill(word) for word in command]
        return launch_of(argv, {**self._survey.lost, **changes}, self._survey.variables.get("PATH", "/usr/bin:/bin"))
