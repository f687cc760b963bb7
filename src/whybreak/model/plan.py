"""A trial as plain data. Factors write it, and a runner builds it for its own platform."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar

TEMPORARY = "\0tmp\0"
PROJECT = "\0project\0"
HOME = "\0home\0"
"""In a value or an argument, these stand for the trial's own folders. No real value holds a NUL."""


def readable(text: str) -> str:
    """With the project and the home folder as a report names them."""
    return text.replace(PROJECT, "$PROJECT").replace(HOME, "$HOME")


@dataclass(frozen=True)
class Need:
    """Something to build before a trial: packages, a runtime, a locale. `builders/<builder>` builds it."""

    builder: ClassVar[str]


@dataclass(frozen=True)
class Plan:
    variables: Mapping[str, str | None] = field(default_factory=dict)
    """Set on top of the runner's own environment. None unsets."""
    files: Mapping[str, bytes | None] = field(default_factory=dict)
    """By POSIX path within the project, or by absolute path outside it. None deletes."""
    needs: tuple[Need, ...] = ()
    executable: Mapping[str, bool] = field(default_factory=dict)
    """For some of `files`. The others keep the mode that they have in the project."""

    def adding(
        self,
        *needs: Need,
        variables: Mapping[str, str | None] | None = None,
        files: Mapping[str, bytes | None] | None = None,
        executable: Mapping[str, bool] | None = None,
    ) -> "Plan":
        return replace(
            self,
            variables={**self.variables, **(variables or {})},
            files={**self.files, **(files or {})},
            needs=self.needs + needs,
            executable={**self.executable, **(executable or {})},
        )


@dataclass(frozen=True)
class Runtime(Need):
    """The interpreter to run with. Builders of packages read it from the plan, too."""

    builder: ClassVar[str] = "runtime"
    name: str
    """`python` or `node`."""
    version: str
    """A release, or a series such as `3.12`."""
    program: str | None = None
    """The command's first word. Its own interpreter is preferred, where it has this version."""


@dataclass(frozen=True)
class Locale(Need):
    """A locale that the trial's variables name."""

    builder: ClassVar[str] = "locale"
    name: str
