"""Which of the installed Python packages a project can reach.

A shared environment holds many that have nothing to do with it, and that need not install on another Python.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import Distribution
from itertools import chain
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from whybreak.installed import normalised
from whybreak.model.pypi import PythonPackage

LARGEST_FILE = 2**20
_READ = re.compile(r".*\.(py|toml|cfg|ini|in|sh|ya?ml|ipynb)|.*requirements.*\.txt|Pipfile|Makefile|justfile|[^.]+")
_FOR_DEVELOPERS = re.compile(r"dev|test|doc|lint|typ|check|cover|bench|release|all")
_WORD = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


class Installed:
    def __init__(self, packages: Mapping[str, PythonPackage]) -> None:
        self.packages = packages
        self._records = {name: Distribution.at(p.record) for name, p in packages.items() if p.record}

    def supports(self, name: str, releases: Sequence[str]) -> bool:
        with suppress(InvalidSpecifier):
            allowed = SpecifierSet("".join(self._records[name].metadata.get_all("Requires-Python", [])[:1]))
            return all(allowed.contains(re.sub(r"^\D+|[^\d.].*", "", release)) for release in releases)
        return True

    def reached_by(self, project: Path, command: Sequence[str]) -> set[str]:
        """All of the project's own environment. Else those that its files name, their plugins and all they need."""
        words = set(map(normalised, {word for text in chain(command, _texts(project)) for word in _WORD.findall(text)}))
        waiting = [
            name
            for name, package in self.packages.items()
            if package.record
            and (package.local or Path(package.record).is_relative_to(project) or words & self._names(name))
        ]
        reached: set[str] = set()
        while waiting:
            if (name := waiting.pop()) in self._records and name not in reached:
                reached.add(name)
                waiting += [*self._needs(name), *self._plugins.get(name, ())]
        return reached

    def _names(self, name: str) -> set[str]:
        """Its own, and those of its modules and its programs."""
        record = self._records[name]
        files = (record.read_text("RECORD") or record.read_text("top_level.txt") or "").splitlines()
        modules = {re.split(r"[/.,]", file, maxsplit=1)[0] for file in files} - {
            "",
            "__pycache__",
            "py",
            "test",
            "tests",
        }
        programs = record.entry_points.select(group="console_scripts").names
        return {name, *map(normalised, (*modules, *programs))}

    def _needs(self, name: str) -> Iterator[str]:
        """Its optional ones too, which it may use because they are there. Not those for its own development."""
        extras = ["", *self._records[name].metadata.get_all("Provides-Extra", [])]
        for text in self._records[name].requires or ():
            with suppress(InvalidRequirement):
                need = Requirement(text)
                wanted = (extra for extra in extras if not _FOR_DEVELOPERS.search(extra))
                if need.marker is None or any(need.marker.evaluate({"extra": extra}) for extra in wanted):
                    yield normalised(need.name)

    @cached_property
    def _plugins(self) -> dict[str, list[str]]:
        """By the package that loads them, as told by an entry point's group: `pytest11`, `flake8.extension`."""
        plugins: dict[str, list[str]] = {}
        for name, record in self._records.items():
            for group in record.entry_points.groups:
                plugins.setdefault(normalised(group.partition(".")[0].removesuffix("11")), []).append(name)
        return plugins


def _texts(project: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(project):
        folders[:] = [name for name in folders if name != "node_modules" and not name.startswith(".")]
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        for path in (Path(folder, name) for name in names if _READ.fullmatch(name)):
            with suppress(OSError):
                if path.is_file() and path.stat().st_size <= LARGEST_FILE:
                    yield path.read_text("utf-8", "replace")
