"""Record the runtimes that a command uses, and the packages that are installed for them."""

import os
import posixpath
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from whybreak import system
from whybreak.capsules.fields import fitting
from whybreak.capsules.privacy import Privacy, Private
from whybreak.folders import folders_near
from whybreak.installed import python_packages
from whybreak.model.capsule import FilePath, LeftOut, NpmEntry, NpmPath, NpmTree, PythonEntry, PythonName

RuntimeName = Literal["python", "node"]
_PROGRAMS: dict[RuntimeName, re.Pattern[str]] = {
    "python": re.compile(r"(?<![\w.-])(python[\d.]*|pytest|tox|nox|uv|poetry|pipenv|pdm|hatch)(\.exe)?(?![\w./-])"),
    "node": re.compile(r"(?<![\w.-])(node|npm|npx|yarn|pnpm)(\.exe|\.cmd)?(?![\w./-])"),
}
_SIGNS: dict[RuntimeName, tuple[str, ...]] = {
    "python": ("pyproject.toml", "setup.cfg", "requirements*.txt", "Pipfile", "*.py"),
    "node": ("package.json",),
}


def runtimes_used(
    command: Sequence[str], folder: Path, project: Path, environment: Mapping[str, str]
) -> dict[RuntimeName, str]:
    """The runtimes of a command, each with the program that leads to it.

    They are those that the program is or names; behind a shell or make, also those that the project is written for.
    Only their packages are recorded: a Node project must not be made to rebuild every Python package on the machine.
    """
    program = str(folder / command[0]) if os.path.dirname(command[0]) else command[0]
    head = _start_of(shutil.which(program, path=environment.get("PATH")) or "")
    script = head if head.startswith("#!") else ""
    if used := _named_in(os.path.basename(program)) or _named_in(script.partition("\n")[0]):
        return dict.fromkeys(used, program)
    text = f"{_text_of(command, folder)} {script}"
    written_for = {n for n, signs in _SIGNS.items() for f in (folder, project) for s in signs if any(f.glob(s))}
    programs = dict.fromkeys(_named_in(text) | written_for, program)
    prefixes = (near for near in folders_near(folder, project) if (near / "pyvenv.cfg").exists())
    named = [prefix for prefix in prefixes if f"{prefix.name}/{system.SCRIPTS}/" in text]  # to start or activate it
    if prefix := next((p for p in named if _is_named(p.parent, folder, text)), next(iter(named), None)):
        programs["python"] = str(prefix / system.SCRIPTS / "python")
    return programs


def _text_of(command: Sequence[str], folder: Path) -> str:
    """A command, and the scripts that it names."""
    files = [*command[:20], *["Makefile"] * any(os.path.basename(word) == "make" for word in command[:1])]
    return " ".join([*command, *(_start_of(folder / name) for name in files)])


def _is_named(below: Path, folder: Path, text: str) -> bool:
    path = folder in below.parents and below.relative_to(folder).as_posix()
    return bool(path and re.search(rf"(?<![\w-]){re.escape(path)}(?![\w-])", text))


def _start_of(path: str | Path) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return os.fsdecode(file.read(2**16))
    return ""


def environment_within(project: Path, python: str, privacy: Privacy) -> str | None:
    """The folder of an interpreter's virtual environment, if it lies in the project, where scripts may name it."""
    prefix = Path(python).absolute().parent.parent
    with suppress(Private):
        if project in prefix.parents and (prefix / "pyvenv.cfg").exists():
            return privacy.exact(fitting(prefix.relative_to(project).as_posix(), FilePath, "such a folder"))
    return None


def _named_in(text: str) -> set[RuntimeName]:
    return {name for name, pattern in _PROGRAMS.items() if pattern.search(text)}


def record_python(
    program: str, environment: Mapping[str, str], project: Path, privacy: Privacy, left_out: list[LeftOut]
) -> dict[str, PythonEntry] | None:
    if (installed := python_packages(program, environment, project)) is None:
        return None
    recorded = {}
    for name, package in sorted(installed.packages.items()):
        try:
            privacy.check_name(f"{fitting(name, PythonName, 'such a name')} {package.version} {package.local or ''}")
            entry = PythonEntry(package.version, package.local, from_registry=package.url is None)
            recorded[name] = fitting(entry, PythonEntry, "its version or folder")
        except Private as why:
            left_out.append(LeftOut(privacy.shown(name), f"Python package: {why}"))
    return recorded


def npm_root(folder: Path, project: Path) -> Path | None:
    """The outermost folder with installed packages above a working folder, since workspaces hoist theirs."""
    above = [parent for parent in (folder, *folder.parents) if parent.is_relative_to(project)]
    installed = [f for f in above if (f / "node_modules").is_dir() and (f / "package.json").is_file()]
    for outer in installed[:0:-1]:
        if (outer / "pnpm-workspace.yaml").exists() or b'"workspaces"' in (outer / "package.json").read_bytes():
            return outer
    return next(iter(installed), None)


def _npm_roots(command: Sequence[str], folder: Path, project: Path) -> list[Path]:
    """The folders with installed packages that a command may use, the likeliest first."""
    below = [near for near in folders_near(folder)[1:] if (near / "node_modules").is_dir()]
    texts = (" ".join(command), _text_of(command, folder))
    typed, scripted = ([near for near in below if _is_named(near, folder, text)] for text in texts)
    roots = (npm_root(start, project) for start in (*typed, folder, *scripted, *below))
    return list(dict.fromkeys(filter(None, roots)))


def record_npm(
    command: Sequence[str], folder: Path, project: Path, privacy: Privacy, left_out: list[LeftOut]
) -> NpmTree | None:
    from whybreak.sources.npm.installed import npm_packages

    roots = _npm_roots(command, folder, project)
    if not roots or (installed := npm_packages(roots[0], project)) is None:
        return None
    for other in roots[1:]:
        name = privacy.shown((other / "node_modules").relative_to(project).as_posix())
        left_out.append(LeftOut(name, "a capsule holds the npm packages of one folder; capture from within another"))
    recorded = {}
    for path, package in sorted(installed.packages.items()):
        try:
            privacy.check_name(f"{fitting(path, NpmPath, 'such a path')} {package.name} {package.link or ''}")
            local = package.link and posixpath.normpath(f"{installed.root}/{package.link}")
            entry = NpmEntry(package.name, package.version, local, from_registry=package.origin is None)
            recorded[path] = fitting(entry, NpmEntry, "its name, version or link")
        except Private as why:
            left_out.append(LeftOut(privacy.shown(path), f"npm package: {why}"))
    return NpmTree(installed.root, recorded)
