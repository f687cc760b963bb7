"""Find the runtimes that the user has installed: through version managers, and on PATH."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from whybreak.builders.runtime.probe import Installation, probe
from whybreak.builders.runtime.versions import Version, releases_in
from whybreak.errors import BuildError

_HOMES = {
    "python": (
        ("PYENV_ROOT", ".pyenv", "versions/*"),
        ("UV_PYTHON_INSTALL_DIR", "{data}/uv/python", "*"),
        ("ASDF_DATA_DIR", ".asdf", "installs/python/*"),
        ("MISE_DATA_DIR", "{data}/mise", "installs/python/*"),
    ),
    "node": (
        ("NVM_DIR", ".nvm", "versions/node/*"),
        ("FNM_DIR", "{data}/fnm", "node-versions/*"),
        ("NODENV_ROOT", ".nodenv", "versions/*"),
        ("ASDF_DATA_DIR", ".asdf", "installs/nodejs/*"),
        ("MISE_DATA_DIR", "{data}/mise", "installs/node/*"),
    ),
}
"""Each manager's variable, the folder that it stands for when unset, and the installations within."""
_PROGRAMS = {
    "python": ("bin/python3", "bin/python", "python.exe"),
    "node": ("bin/node", "installation/bin/node", "node.exe"),
}
_ON_PATH = {"python": re.compile(r"(python|pypy)[0-9.]*t?(\.exe)?"), "node": re.compile(r"node(js)?(\.exe)?")}
_IN_NAME = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+")


def manager_folder(variable: str, default: str) -> Path:
    data = os.environ.get("XDG_DATA_HOME") or ".local/share"
    return Path(os.environ.get(variable) or Path.home() / default.format(data=data))


def program_in(name: str, folder: Path) -> Path | None:
    return next((folder / program for program in _PROGRAMS[name] if (folder / program).is_file()), None)


def installed(name: str, wanted: Version) -> Installation | None:
    """The newest installed release that `wanted` covers."""
    found: dict[Version, Installation] = {}
    for program, hint in (*_managed(name).values(), *((program, None) for program in _on_path(name))):
        likely = hint is None or hint.numbers[: len(wanted.numbers)] == wanted.numbers
        if likely and (one := _probed(name, program)) and (version := Version.parse(one.version)):
            found.setdefault(version, one)
    best = wanted.newest(found)
    return found[best] if best else None


def installed_releases(name: str) -> set[Version]:
    return releases_in(str(hint) for _, hint in _managed(name).values())


def called(name: str, label: str) -> Installation | None:
    """The installation that a manager knows by this name, such as one of pyenv's virtual environments."""
    program = next((found for folder, (found, _) in _managed(name).items() if folder.name == label), None)
    return _probed(name, program) if program else None


def _managed(name: str) -> dict[Path, tuple[Path, Version | None]]:
    """By folder: the program, and the release that the folder's name suggests, which saves asking most of them."""
    found = {}
    for variable, default, pattern in _HOMES[name]:
        for folder in sorted(manager_folder(variable, default).glob(pattern)):
            if program := program_in(name, folder):
                numbers = _IN_NAME.match(folder.name.removeprefix("cpython-").removeprefix("v"))
                found[folder] = program, Version.parse(numbers[0]) if numbers else None
    return found


def _on_path(name: str) -> Iterator[Path]:
    """Shims are left out: they lead to what `_managed` has found, and are slow."""
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and folder.name != "shims":
            with suppress(OSError):
                yield from (folder / entry for entry in sorted(os.listdir(folder)) if _ON_PATH[name].fullmatch(entry))


def _probed(name: str, program: Path) -> Installation | None:
    return _probed_once(name, program.resolve())


@cache
def _probed_once(name: str, program: Path) -> Installation | None:
    with suppress(BuildError):
        return probe(name, program, os.environ)
    return None
