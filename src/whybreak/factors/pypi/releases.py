"""The releases between a package's two versions, and the setup that each of them needs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from packaging.requirements import Requirement
from packaging.version import Version

from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.target import Target
from whybreak.errors import BuildError, SetupError
from whybreak.factors.pypi.graph import needs, satisfies
from whybreak.factors.pypi.sides import Side
from whybreak.model.events import Event
from whybreak.model.pypi import PythonPackage

MOST_MOVES = 100


class History:
    def __init__(self, good: Side, bad: Side, notify: Callable[[Event], None]) -> None:
        self._good, self._bad, self._notify = good, bad, notify
        self._old, self._new = good.packages, bad.packages
        self._releases = cache(self._list)

    def between(self, name: str, first: str, last: str) -> list[str]:
        """With both ends. Pre-releases count only where an end is one."""
        start, end = Version(first), Version(last)
        known = self._releases(name)
        if not known:
            raise SetupError("the registry lists no releases of it.")
        early = start.is_prerelease or end.is_prerelease
        inner = (v for v in known if min(start, end) < v < max(start, end) and (early or not v.is_prerelease))
        return [first, *map(str, sorted(inner, reverse=start > end)), last]

    def release(self, name: str, version: str) -> PythonPackage:
        """From the registry that its other versions come from."""
        ends = list(filter(None, (self._old.get(name), self._new.get(name))))
        same = (end for end in ends if end.version == version)
        return next(same, PythonPackage(version, index=ends[-1].index if ends else None))

    def unmet(self, name: str, packages: Mapping[str, PythonPackage]) -> set[str]:
        """What a package's bad version requires in vain in a setup. That may be the very failure."""
        wanted = needs(self._bad.entries[name], self._bad.target, packages)
        return {one.name for one in wanted if not satisfies(packages.get(one.name), one)}

    def coherent(
        self, packages: dict[str, PythonPackage], name: str, fixed: Iterable[str], along: Collection[str]
    ) -> dict[str, PythonPackage]:
        """What else must change in a setup once `name` is at a release that neither side has.

        What that release requires is taken from the good side, else the bad side, else the nearest release that will
        do. One that came `along` with the bad version does so again if it forbids the release. Those in `fixed` stay.
        """
        packages, stay = dict(packages), {name, *fixed}
        moved: dict[str, PythonPackage] = {}
        ahead = [name]
        while ahead and len(moved) < MOST_MOVES:
            current = ahead.pop()
            entry, target = self._entry(current, packages[current])
            changes = {
                one.name: self._nearest(one, packages.get(one.name), current)
                for one in needs(entry, target, packages)
                if one.name not in stay and not satisfies(packages.get(one.name), one)
            }
            changes |= {
                other: self._new[other]
                for other in sorted((self._good.entries.keys() & self._new.keys() & set(along)) - stay)
                for one in needs(self._good.entries[other], self._good.target, self._old)
                if one.name == current and not satisfies(packages[current], one)
            }
            packages |= changes
            moved |= changes
            stay |= changes.keys()
            ahead += changes
        return moved

    def _entry(self, name: str, package: PythonPackage) -> tuple[Entry, Target]:
        """A release without a wheel is not compiled, which can take an hour, if both ends had one."""
        ends = [side.entries[name] for side in (self._good, self._bad) if name in side.entries]
        build = not ends or any(end.is_pure or end.from_source.exists() for end in ends)
        problem = None
        for side in (self._bad, self._good):
            assert side.store
            try:
                return side.store.require({name: package}, self._notify, build=build)[0], side.target
            except BuildError as error:
                problem = problem or error
        assert problem
        raise problem

    def _nearest(self, wanted: Requirement, present: PythonPackage | None, by: str) -> PythonPackage:
        for package in (self._old.get(wanted.name), self._new.get(wanted.name)):
            if package and satisfies(package, wanted):
                return package
        fitting = sorted(wanted.specifier.filter(self._releases(wanted.name)))
        if not fitting:
            raise BuildError(f"{by} requires {wanted.name}{wanted.specifier}, and there is no such release.")
        upward = present and present.version and Version(present.version) < fitting[0]
        return self.release(wanted.name, str(fitting[0 if upward else -1]))

    def _list(self, name: str) -> Sequence[Version]:
        from whybreak.builders.pypi.index import releases

        return list(releases(name, self._bad.uv.configuration.only(self.release(name, "").index)))
