"""Settle which packages differ, and hold on both sides what must not or cannot be varied."""

from dataclasses import replace
from fnmatch import fnmatchcase

from packaging.utils import canonicalize_version

from whybreak.factors.pypi import graph
from whybreak.factors.pypi.completion import UNLISTED, complete
from whybreak.factors.pypi.sides import Side, Sides
from whybreak.factors.pypi.unavailable import to_hold
from whybreak.model.pypi import Pin, PythonPackage
from whybreak.model.report import NotVaried
from whybreak.report.words import listed

FEW = 2
"""A file that lacks no more of its pins' dependencies than this may be the freeze of a broken environment."""


def alike(one: PythonPackage | None, other: PythonPackage | None) -> bool:
    if one is None or other is None:
        return one is other
    versions = {canonicalize_version(package.version) for package in (one, other) if package.version}
    return (one.url, one.local) == (other.url, other.local) and len(versions) < 2


class Pairing:
    """A file of packages does not say what else was installed, so at first that is taken to be the same.

    If `literal`, a package that only the other side names is missing.
    """

    def __init__(self, sides: Sides, *, literal: bool) -> None:
        self._sides, self._literal = sides, literal
        self.good, self.bad = sides.fresh()
        self._each = ((self.good, self.bad), (self.bad, self.good))
        self.not_varied: list[NotVaried] = []
        self.notes: list[str] = []
        self.assumed = False
        """Whether a literal reading would differ."""
        stated = (pin for side, _ in self._each for part in side.asked for pin in part.pins)
        self._named = {pin.name for pin in stated if not pin.package.record}
        for step in (self._share_own_code, self._complete, self._hold_unnamed, self._add_tools):
            for side, other in self._each:
                step(side, other)
        self.good.install()
        self.bad.install()
        if self.good.target.version != self.bad.target.version:
            self._let_follow_python()
        ignored = sides.context.options.ignore
        essential = [name for name in self._named if not any(fnmatchcase(name, glob) for glob in ignored)]
        for name, (like, reason) in to_hold(self.good, self.bad, self.differing(), essential).items():
            self._hold(name, like, reason)

    def differing(self) -> list[str]:
        """On the bad side's Python, so that all differences together make the bad setup."""
        old, new = self.good.on(self.bad.target), self.bad.packages
        return sorted(name for name in {*old, *new} if not alike(old.get(name), new.get(name)))

    def _hold(self, name: str, like: Side | None, reason: str) -> None:
        """Give both sides one side's package, or none."""
        pins, entry = (like.pins.get(name, ()), like.entries.get(name)) if like else ((), None)
        for side, _ in self._each:
            side.pins[name] = pins
            side.entries.pop(name, None)
            side.entries |= {name: entry} if entry else {}
        self.not_varied = [*(entry for entry in self.not_varied if entry.name != name), NotVaried(name, reason)]

    def _share_own_code(self, side: Side, other: Side) -> None:
        """A file that does not mention the project says nothing of whether it was installed."""
        if side.asked:
            known = {**(self._sides.here if self._sides.trusted and side.store else {}), **other.packages}
            side.add([Pin(n, package) for n, package in known.items() if package.local and n not in side.pins])
        side.pins = {name: tuple(map(self._sides.with_record, pins)) for name, pins in side.pins.items()}

    def _complete(self, side: Side, other: Side) -> None:
        if all(part.complete for part in side.asked):
            return
        named = {name for name in other.packages if name in self._named or not other.asked}
        before = dict(side.pins)
        added = complete(side, {**(self._sides.here if side.store else {}), **other.packages})
        if any(part.loose for part in side.asked):
            return
        if not added and any(part.until for part in side.asked):
            self.notes.append(f"{side.label} pins every version, so the date changes nothing.")
        may_be_broken = 0 < len(added) <= FEW and named.issuperset(added)
        self.assumed |= may_be_broken
        lacking = listed(added)
        if may_be_broken and self._literal:
            side.pins = before
            self.notes.append(f"{side.label} lacks {lacking}, which its packages require. It was taken at its word.")
        elif added:
            self.notes.append(
                f"{side.label} lacks {lacking}, which its packages require. That was added, as pip would."
            )

    def _hold_unnamed(self, side: Side, other: Side) -> None:
        """For an environment that is compared with a file."""
        if side.asked or not other.asked:
            return
        unnamed = sorted(side.packages.keys() - other.pins.keys())
        self.assumed |= bool(unnamed)
        if self._literal:
            self.notes.append(f"Packages that {other.label} does not name were taken to be missing there.")
            return
        for name in (name for name in unnamed if side.store or name in UNLISTED):
            self._hold(name, side, f"{other.label} does not name it, so both sides have it")

    def _add_tools(self, side: Side, other: Side) -> None:
        """Without its own pytest, a trial would find the user's, and with it the user's packages."""
        if not (side.store and (tools := [name for name in self._sides.tools if name not in side.packages])):
            return
        known, ahead, unknown = {**self._sides.here, **other.packages}, set(tools), False
        while ahead:
            side.add(Pin(name, known[name]) for name in sorted(ahead))
            side.install()
            needed = {one.name for by, one in graph.edges(side) if by in ahead} - side.packages.keys()
            ahead, unknown = needed & known.keys(), unknown or bool(needed - known.keys())
        if unknown:
            complete(side, known)
        self.notes.append(f"{side.label} lacks {' and '.join(tools)}, which the command runs. That was added.")

    def _let_follow_python(self) -> None:
        for side, markers in [(side, graph.following_python(side, other)) for side, other in self._each]:
            for name, marker in markers.items():
                self.good.pins[name] = self.bad.pins[name] = (replace(side.pins[name][0], marker=marker),)
