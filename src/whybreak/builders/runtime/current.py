"""The Python and Node that a command uses when whybreak does not step in."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from whybreak.builders.runtime.probe import Installation, probe
from whybreak.builders.runtime.versions import TITLES
from whybreak.errors import BuildError
from whybreak.model.runtime import Runtimes

USUAL_NAMES = {"python": ("python3", "python"), "node": ("node",)}
_INTERPRETER = re.compile(r"(?:(?P<python>(?:python|pypy)[0-9.]*t?)|(?P<node>node(?:js)?))(?:\.exe)?", re.IGNORECASE)
_SHELL_LAUNCHER = re.compile(r"^'''exec' (.+?) \"\$0\"", re.MULTILINE)
"""How pip and uv start a script whose interpreter's path is too long for `#!`, or has a space."""


def runtime_versions(program: str, environment: Mapping[str, str]) -> Runtimes:
    """Only the command's own runtime, if it plainly has one. Else each that is on PATH."""
    started = started_by(program, environment)
    found = {name: current(name, program, environment) for name in ([started[0]] if started else TITLES)}
    return Runtimes("this machine", {name: one.version for name, one in found.items() if one})


def current(
    name: str, program: str | None, environment: Mapping[str, str], folder: Path | None = None
) -> Installation | None:
    for candidate in _candidates(name, program, environment, folder):
        with suppress(BuildError):
            return probe(name, candidate, environment, folder)
    return None


def _candidates(name: str, program: str | None, environment: Mapping[str, str], folder: Path | None) -> Iterator[str]:
    started = started_by(program, environment, folder) if program else None
    for word in (*([started[1]] if started and started[0] == name else []), *USUAL_NAMES[name]):
        if found := _which(word, environment, folder):
            yield found


def started_by(program: str, environment: Mapping[str, str], folder: Path | None = None) -> tuple[str, str] | None:
    """The runtime that a program is or starts with, and the name or path by which it asks for it."""
    for word in (program, *_first_line(_which(program, environment, folder))):
        if found := _INTERPRETER.fullmatch(os.path.basename(word)):
            return str(found.lastgroup), word
    return None


def _which(word: str, environment: Mapping[str, str], folder: Path | None) -> str | None:
    if "\0" in word:
        return None
    found = shutil.which(Path(folder or "", word) if os.path.dirname(word) else word, path=environment.get("PATH"))
    return os.path.abspath(found) if found else None


def _first_line(script: str | None) -> list[str]:
    with suppress(OSError, ValueError), open(script or "", "rb") as file:
        head = os.fsdecode(file.read(4096))
        if head.startswith("#!"):
            launcher = _SHELL_LAUNCHER.search(head)
            return shlex.split(launcher[1]) if launcher else head[2:].partition("\n")[0].split()
    return []
