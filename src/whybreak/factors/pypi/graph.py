"""Which packages must move together, by what their own metadata requires."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.target import Target
from whybreak.factors.links import closure
from whybreak.factors.pypi.sides import Side
from whybreak.model.pypi import PythonPackage

_FOR_ITS_DEVELOPERS = re.compile(r"dev|test|doc|lint|typ|check|cover|bench|build")
_EXTRA = re.compile(r"""extra == ["']([^"']+)""")


def satisfies(package: PythonPackage | None, wanted: Requirement) -> bool:
    if package is None or not package.version or package.local is not None:
        return package is not None
    try:
        return wanted.specifier.contains(Version(package.version), prereleases=True)
    except InvalidVersion:
        return True


def needs(entry: Entry, target: Target, beside: Mapping[str, PythonPackage]) -> list[Requirement]:
    """What a package requires. No environment records its extras, so one counts if all that it asks for is there."""
    by_extra: defaultdict[str, list[Requirement]] = defaultdict(list)
    for one in entry.requires:
        for extra in _EXTRA.findall(str(one.marker or "")) or [""]:
            if not _FOR_ITS_DEVELOPERS.search(extra) and target.meets(one.marker, [extra]):
                by_extra[extra].append(one)
    return [
        one
        for extra, some in by_extra.items()
        if not extra or all(satisfies(beside.get(one.name), one) for one in some)
        for one in some
    ]


def edges(side: Side) -> Iterator[tuple[str, Requirement]]:
    packages = side.packages
    return ((name, one) for name, entry in side.entries.items() for one in needs(entry, side.target, packages))


def ties(good: Side, bad: Side, differing: Collection[str]) -> dict[str, set[str]]:
    """For each difference, those that it cannot be applied without.

    Where moving both would not satisfy a range either, there is no tie, and the trial decides.
    """
    old, new = good.packages, bad.packages
    tied: defaultdict[str, set[str]] = defaultdict(set)
    for name, wanted in edges(bad):
        other = wanted.name
        helps = not satisfies(old.get(other), wanted) and (satisfies(new.get(other), wanted) or other not in old)
        if name in differing and other in differing and other in new and helps:
            tied[name].add(other)
    still = {(name, one.name) for name, one in edges(bad) if not satisfies(new.get(one.name), one)}
    for name, wanted in edges(good):
        other = wanted.name
        breaks = satisfies(old.get(other), wanted) and not satisfies(new.get(other), wanted)
        if name in differing and other in differing and breaks and (name, other) not in still:
            tied[other].add(name)
    return {name: others - {name} for name, others in tied.items()}


def outermost_first(names: Collection[str], good: Side, bad: Side) -> list[str]:
    """Of packages that move as one the first is named, and a person pins pydantic, not pydantic-core."""
    below: defaultdict[str, set[str]] = defaultdict(set)
    for name, wanted in (*edges(good), *edges(bad)):
        below[name].add(wanted.name)
    return sorted(names, key=lambda name: (-len(closure(below, [name])), name))


def users(side: Side) -> dict[str, set[str]]:
    """By package, the names and import names of those that ask for it, if only as an option."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for name, entry in side.entries.items():
        for one in entry.requires:
            if not _FOR_ITS_DEVELOPERS.search(" ".join(_EXTRA.findall(str(one.marker)))):
                found[one.name].update((name, *entry.imports))
    return found


def following_python(side: Side, other: Side) -> dict[str, str]:
    """The packages that one side has only for the sake of its Python, such as tomli, each with its marker."""
    incoming: defaultdict[str, list[tuple[str, Requirement]]] = defaultdict(list)
    for name, wanted in edges(side):
        if wanted.name in side.entries and wanted.name not in other.pins and not _EXTRA.search(str(wanted.marker)):
            incoming[wanted.name].append((name, wanted))
    markers: dict[str, str] = {}
    while fresh := [
        name
        for name, ways in incoming.items()
        if name not in markers and all(by in markers or not other.target.meets(one.marker) for by, one in ways)
    ]:
        for name in fresh:
            ways = (markers.get(by) or str(one.marker) for by, one in incoming[name])
            markers[name] = " or ".join(f"({way})" for way in dict.fromkeys(ways))
    return markers
