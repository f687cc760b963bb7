"""From what the sources say to the packages that each side really has."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath

from whybreak.builders.pypi import store_of
from whybreak.builders.pypi.configuration import configuration
from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.store import Store, flaw_of
from whybreak.builders.pypi.target import Target, assumed_target, packages_on
from whybreak.builders.pypi.uv import Uv
from whybreak.builders.runtime import interpreter
from whybreak.errors import BuildError, InputError
from whybreak.factors.factor import Context
from whybreak.factors.runtime.sides import Resolver
from whybreak.folders import cache_folder
from whybreak.installed import PROJECT_RUNNERS, normalised, python_packages
from whybreak.model.plan import Plan, Runtime
from whybreak.model.pypi import Pin, PythonEnvironment, PythonPackage, PythonPackages, PythonRequirements, Registries
from whybreak.model.runtime import Runtimes
from whybreak.model.setup import Pair

Source = PythonPackages | PythonRequirements
USUAL_EXTRAS = ("dev", "develop", "test", "tests", "testing")
"""These extras and groups are always installed. Any other is if the user has installed it."""


@dataclass
class Side:
    label: str
    context: Context
    asked: Sequence[PythonRequirements]
    """Empty for an environment, which has exactly what it has."""
    target: Target
    uv: Uv
    store: Store | None
    """None for `diff`, which installs nothing."""
    extras: tuple[str, ...]
    pins: dict[str, tuple[Pin, ...]] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    failures: dict[str, BuildError] = field(default_factory=dict)

    def add(self, pins: Iterable[Pin]) -> None:
        for pin in pins:
            self.pins[pin.name] = (*self.pins.get(pin.name, ()), pin)

    def on(self, target: Target) -> dict[str, PythonPackage]:
        chosen = target.select((pin for pins in self.pins.values() for pin in pins), self.extras)
        return {name: pin.package for name, pin in chosen.items()}

    @property
    def packages(self) -> dict[str, PythonPackage]:
        """On its own Python."""
        return self.on(self.target)

    def install(self) -> None:
        """Learn what its packages require, and which of them cannot be had."""
        packages = self.packages
        refusals = ((name, self._refusal(name, package)) for name, package in packages.items())
        self.failures = {name: BuildError(f"{name} is not installed: {why}.") for name, why in refusals if why}
        if self.store:
            found = self.store.obtain(
                {n: p for n, p in packages.items() if n not in self.failures}, self.context.notify
            )
            self.entries = {name: entry for name, entry in found.items() if isinstance(entry, Entry)}
            self.failures |= {name: error for name, error in found.items() if isinstance(error, BuildError)}

    def _refusal(self, name: str, package: PythonPackage) -> str | None:
        """A stranger must not choose what is fetched with the user's credentials, or read from the user's disk."""
        if package.url and not package.record and not self.context.trusted:
            return "it comes from a URL, and none that a capsule names is fetched" if self.store else None
        return flaw_of(name, package)


class Sides:
    """The two sides as their sources state them, and what is installed for the command."""

    def __init__(self, pairs: Sequence[Pair[Source]], context: Context) -> None:
        self.context = context
        self.trusted = context.trusted
        self._sources = [self._stated([pair.good for pair in pairs]), self._stated([pair.bad for pair in pairs])]
        asked = [part for side in self._sources for part in side if isinstance(part, PythonRequirements)]
        stated = [item for part in asked for item in part.extras.items()]
        extras = (e for e, names in stated if e in USUAL_EXTRAS or (names and all(n in self.here for n in names)))
        self.need = PythonEnvironment(
            pins=(),
            extras=tuple(sorted(set(extras))),
            registries=_merged([part.registries for part in asked]),
            project=context.project,
            source=context.source,
            folder=context.folder.relative_to(context.project).as_posix(),
            program=context.command[0] if context.command else None,
            trusted=self.trusted,
            replaces=tuple(sorted(set(self._own_environments()))),
        )

    @cached_property
    def here(self) -> Mapping[str, PythonPackage]:
        """A stranger's command is never looked into."""
        context = self.context
        if context.site and not context.site.is_host and (found_there := packages_on(context.site)):
            return found_there
        program = context.command[0] if context.command and self.trusted else "python"
        for word in (program, "python"):
            if found := python_packages(word, context.inherited, context.project):
                return found.packages
        return {}

    def _stated(self, parts: Sequence[Source | None]) -> list[Source]:
        return list(filter(None, parts)) or [PythonPackages("this machine", self.here)]

    def _own_environments(self) -> Iterator[str]:
        context = self.context
        parts = (part for side in self._sources for part in side if isinstance(part, PythonPackages))
        yield from (part.environment for part in parts if part.environment and not context.options.in_place)
        folders = (part.folder for side in self._sources for part in side if isinstance(part, PythonRequirements))
        beside = (folder for folder in folders if folder and folder.is_relative_to(context.project))
        for folder in () if context.options.in_place else dict.fromkeys((context.project, context.folder, *beside)):
            inside = folder.relative_to(context.project)
            for mark in sorted((context.source / inside).glob("*/pyvenv.cfg")):
                yield (inside / mark.parent.name).as_posix()

    def fresh(self) -> tuple[Side, Side]:
        good, bad = (self._side(*pair) for pair in zip(self._sources, self._pythons, strict=True))
        return good, bad

    def _side(self, parts: Sequence[Source], release: str | None) -> Side:
        context, need = self.context, self.need
        if context.site is None:
            store, target = None, assumed_target(release)
            uv = Uv(target, configuration(context.folder, need.registries), cache_folder() / "pypi" / "uv")
        else:
            program = need.program if self.trusted else None
            plan = Plan(needs=(Runtime("python", release, program),) if release else ())
            store = store_of(need, interpreter("python", plan, context.site, context.notify, program), context.site)
            target, uv = store.target, store.uv
        asked = [part for part in parts if isinstance(part, PythonRequirements)]
        if asked and len(asked) < len(parts):
            raise InputError("One side names both a whole Python environment and a file of packages. Give one of them.")
        side = Side(" and ".join(part.label for part in parts), context, asked, target, uv, store, need.extras)
        for part in parts:
            side.add(part.pins if isinstance(part, PythonRequirements) else (Pin(*p) for p in part.packages.items()))
        return side

    @cached_property
    def _pythons(self) -> tuple[str | None, str | None]:
        """The release that each side's trials run on. Where only one can be had, it serves both."""
        resolver, found = Resolver(self.context), []
        for setups in (self.context.good, self.context.bad):
            parts = (part for setup in setups for part in setup.parts if isinstance(part, Runtimes))
            named = resolver.named("python", next(filter(None, (p.versions.get("python") for p in parts)), None))
            release = resolver.obtained("python", named).release if self.context.site else named.number
            found.append(str(release) if release else None)
        return found[0] or found[1], found[1] or found[0]

    @cached_property
    def tools(self) -> list[str]:
        """The installed packages whose scripts or modules the command names. A whole environment has its own."""
        if not (self.trusted and any(isinstance(part, PythonRequirements) for side in self._sources for part in side)):
            return []
        command = self.context.command
        words = [word for before, word in zip(["run", *command], command, strict=False) if before in ("-m", "run")]
        names = {PurePath(word).name.partition(".")[0] for word in words} - set(PROJECT_RUNNERS)
        named = {name for name in map(normalised, names) if name in self.here}
        return sorted(named | {name for name, p in self.here.items() if any(_has_script(p, word) for word in names)})

    def with_record(self, pin: Pin) -> Pin:
        """The project's own install knows its scripts and its folders best."""
        found = self.here.get(pin.name) if self.trusted and pin.package.local is not None else None
        if found is None or found.local != pin.package.local:
            return pin
        return replace(pin, package=replace(pin.package, record=found.record))


def _has_script(package: PythonPackage, word: str) -> bool:
    file = Path(package.record or "", "entry_points.txt")
    text = file.read_text("utf-8", "replace") if package.record and file.is_file() else ""
    return bool(re.search(rf"\[console_scripts\][^\[]*^{re.escape(word)} *=", text, re.MULTILINE))


def _merged(named: Sequence[Registries]) -> Registries:
    def joined(values: Iterable[Iterable[str]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for some in values for value in some))

    indexes = joined([one.index] for one in named if one.index)
    return Registries(
        indexes[-1] if indexes else None,
        joined([indexes[:-1], *(one.extra_indexes for one in named)]),
        joined(one.find_links for one in named),
        joined(one.trusted_hosts for one in named),
        any(one.no_index for one in named),
    )
