"""Python packages as differences."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from whybreak.builders.pypi.configuration import unsigned
from whybreak.builders.pypi.entry import Entry
from whybreak.errors import InputError
from whybreak.factors.factor import Context, Factor
from whybreak.factors.links import closure
from whybreak.factors.pypi import graph
from whybreak.factors.pypi.pairing import Pairing, alike
from whybreak.factors.pypi.releases import History
from whybreak.factors.pypi.sides import Side, Sides, Source
from whybreak.model.difference import Difference, Releases
from whybreak.model.plan import Plan
from whybreak.model.pypi import Pin, PythonPackage
from whybreak.model.report import Change
from whybreak.model.setup import Pair

PYTHON = "runtime:python"
BREAKING, FEATURE, FIX, REMOVED, ADDED = 3.0, 1.0, 0.5, 2.0, 0.5
"""Priors."""


def compare(pairs: Sequence[Pair[Source]], context: Context) -> Factor:
    return PackageFactor(Sides(pairs, context), literal=False)


class PackageFactor(Factor):
    """A difference's payload is the release to take in place of the bad one, if there is one."""

    def __init__(self, sides: Sides, *, literal: bool) -> None:
        pairing = Pairing(sides, literal=literal)
        good, bad = self._good, self._bad = pairing.good, pairing.bad
        self._sides, self._may_widen = sides, pairing.assumed and not literal
        self.not_varied, self.notes = pairing.not_varied, pairing.notes
        names = pairing.differing()
        self._tied = graph.ties(good, bad, names)
        self._history = History(good, bad, sides.context.notify)
        self._new, there = bad.packages, good.on(bad.target)
        self._old = there | {n: p for n, p in good.packages.items() if not alike(p, self._new.get(n))}
        needy, outgrown = self._unfit(bad, good, names), self._unfit(good, bad, names)
        users = graph.users(good) | graph.users(bad)
        self.differences = [
            Difference(
                f"pypi:{name}",
                Change("pypi", name, _label(self._old.get(name)), _label(self._new.get(name))),
                requires=(
                    *(f"pypi:{other}" for other in sorted(self._tied.get(name, ()))),
                    *[PYTHON] * (name in needy),
                ),
                required_by=(PYTHON,) * (name in outgrown),
                terms=tuple({i: 0 for side in (good, bad) if name in side.entries for i in side.entries[name].imports}),
                users=tuple(sorted(users.get(name, ()))),
                prior=_prior(self._old.get(name), self._new.get(name)),
            )
            for name in graph.outermost_first(names, good, bad)
        ]

    def _unfit(self, side: Side, other: Side, names: Sequence[str]) -> set[str]:
        """Those of one side's versions that have a wheel for its own Python, and none for the other side's."""
        if not other.store or other.store is side.store:
            return set()
        wheels = {name for name in names if name in side.entries and not side.entries[name].from_source.exists()}
        wanted = {name: package for name, package in side.on(other.target).items() if name in wheels}
        found = other.store.obtain(wanted, self._sides.context.notify, build=False)
        return {name for name, entry in found.items() if not isinstance(entry, Entry)}

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        pins = self._mix(chosen)
        return plan.adding(replace(self._sides.need, pins=tuple(pin for name in sorted(pins) for pin in pins[name])))

    def _mix(self, chosen: Sequence[Difference]) -> dict[str, tuple[Pin, ...]]:
        convicted = {difference.change.name for difference in chosen}
        releases = {d.change.name: d.payload for d in chosen if isinstance(d.payload, PythonPackage)}
        # What came along with the bad version need not come with an earlier release.
        along = closure(self._tied, releases) & convicted
        along -= closure(self._tied, convicted - along)
        names = convicted - along
        stated = {name for name, release in releases.items() if release != self._new.get(name)}
        for name in list(releases):
            packages = self._packages(names) | releases
            fixed = names | stated | self._history.unmet(name, self._packages(convicted))
            releases |= self._history.coherent(packages, name, fixed, along)
        pins = self._good.pins | {name: self._bad.pins.get(name, ()) for name in names}
        return pins | {name: (Pin(name, package),) for name, package in releases.items()}

    def _packages(self, names: Collection[str]) -> dict[str, PythonPackage]:
        """The good side, with some names as on the bad side."""
        kept = {name: package for name, package in self._good.packages.items() if name not in names}
        return kept | {name: package for name, package in self._new.items() if name in names}

    def split(self, difference: Difference) -> Releases | None:
        name = difference.change.name
        old, new = self._old.get(name), self._new.get(name)
        if not (old and new) or any(package.url or package.local is not None for package in (old, new)):
            return None

        def at(version: str) -> Difference:
            release = None if version == new.version else self._history.release(name, version)
            return replace(difference, payload=release)

        def held(other: Difference) -> Difference | None:
            companion = other.change.name
            came_along = other.change.kind == "pypi" and companion in closure(self._tied, [name])
            is_an_update = other.payload is None and companion in self._old and companion in self._new
            return replace(other, payload=self._new[companion]) if came_along and is_an_update else None

        versions = self._history.between(name, old.version, new.version)
        return Releases(versions, at, lambda version: f"{name}=={version}", held)

    def widened(self) -> Factor | None:
        return PackageFactor(self._sides, literal=True) if self._may_widen else None

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes | None:
        if path.suffix in (".toml", ".lock", ".json", ".env", ".yaml", ".yml") or path.name == ".env":
            raise InputError(f"Python packages are written as a requirements file, so {path.name} will not do.")
        packages = self._packages({difference.change.name for difference in chosen})
        return "".join(f"{_line(*item)}\n" for item in sorted(packages.items())).encode()


def _label(package: PythonPackage | None) -> str | None:
    if package is None:
        return None
    place = re.sub(r"\?[^#]*", "", unsigned(package.url)) if package.url else package.local
    short = re.sub(r"(@[0-9a-f]{12})[0-9a-f]{28}\b", r"\1", place or "")
    return " @ ".join(filter(None, [package.version, short]))


def _line(name: str, package: PythonPackage) -> str:
    if package.local is not None:
        return f"-e ./{package.local}".removesuffix("/.")
    if package.url:
        return f"{name} @ {package.url if '+ssh:' in package.url else unsigned(package.url)}"
    return f"{name}=={package.version}"


def _prior(old: PythonPackage | None, new: PythonPackage | None) -> float:
    """Before 1.0 a minor release may break things. A version that starts with a year promises nothing."""
    if not (old and new):
        return REMOVED if old else ADDED
    if not (old.version and new.version):
        return FEATURE
    one, other = Version(old.version), Version(new.version)
    if (one.major, one.minor) == (other.major, other.minor):
        return FIX
    return BREAKING if (one.major != other.major or one.major == 0) and one.major < 1000 else FEATURE
