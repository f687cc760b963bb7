"""Settle which packages differ, and hold on both sides what must not or cannot be varied."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from packaging.utils import canonicalize_version

from whybreak.builders.pypi.store import flaw_of
from whybreak.errors import SetupError
from whybreak.factors.pypi import graph
from whybreak.factors.pypi.completion import UNLISTED, complete, install
from whybreak.factors.pypi.sides import Side, Sides
from whybreak.model.pypi import Pin, PythonPackage
from whybreak.model.report import NotVaried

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
        self._sides, self._context, self._literal = sides, sides.context, literal
        self.good, self.bad = sides.fresh()
        self._each = ((self.good, self.bad), (self.bad, self.good))
        self.not_varied: list[NotVaried] = []
        self.notes: list[str] = []
        self.assumed = False
        """Whether a literal reading would differ."""
        self._named = {
            name
            for side, _ in self._each
            if side.asked
            for name, pins in side.pins.items()
            if not pins[0].package.record
        }
        self._refuse_unsafe()
        self._share_own_code()
        for side, other in self._each:
            self._complete(side, other)
        for side, other in self._each:
            self._hold_unnamed(side, other)
        self._hold_tools()
        for side, _ in self._each:
            install(side, self._context)
        if self.good.target.version != self.bad.target.version:
            self._let_follow_python()
        self._hold_unavailable()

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
        self.not_varied.append(NotVaried(name, reason))

    def _refuse_unsafe(self) -> None:
        for side, _ in self._each:
            for name, package in side.packages.items():
                if side.pins[name] and (flaw := flaw_of(name, package)):
                    self._leave_out(name, side, flaw)
                elif side.store and not self._sides.trusted and package.url and not package.record:
                    self._leave_out(name, side, "it comes from a URL, and none that a capsule names is fetched")

    def _leave_out(self, name: str, side: Side, reason: str) -> None:
        if side.pins[name]:
            self._hold(name, None, f"{reason}; no trial has it")

    def _share_own_code(self) -> None:
        """A file that does not mention the project says nothing of whether it was installed."""
        for side, other in self._each:
            if side.asked:
                here = self._sides.here if self._sides.trusted and side.store else {}
                own = {
                    n: p for n, p in {**here, **other.packages}.items() if p.local is not None and n not in side.pins
                }
                side.add(Pin(*item) for item in own.items())
        for side, _ in self._each:
            side.pins = {name: tuple(map(self._sides.with_record, pins)) for name, pins in side.pins.items()}

    def _complete(self, side: Side, other: Side) -> None:
        if not side.asked:
            return
        frozen = not any(part.loose or part.until for part in side.asked)
        named = {name for name in other.packages if name in self._named or not other.asked} - side.packages.keys()
        known = {**(self._sides.here if side.store else {}), **other.packages}
        before = dict(side.pins)
        added = complete(side, self._context, known)
        if frozen and 0 < len(added) <= FEW and named.issuperset(added):
            self.assumed = True
            if self._literal:
                side.pins, added = before, []
        if frozen and added:
            self.notes.append(f"{side.label} lacks {_listed(added)}, which its packages require. That was added.")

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

    def _hold_tools(self) -> None:
        """Without its own pytest, a trial would find the user's, and with it the user's packages."""
        if not (self.good.store and (self.good.asked or self.bad.asked)):
            return
        here = self._sides.here
        for side, other in self._each:
            present, beside, added = side.packages, other.packages, []
            ahead = [name for name in self._sides.tools() if name not in present]
            for name in ahead:
                if name not in present:
                    present[name] = beside.get(name) or here[name]
                    added.append(name)
                    ahead += self._sides.installed_needs(name, side.target)
            side.add(Pin(name, present[name]) for name in added)
            if added:
                self.notes.append(f"{side.label} lacks {added[0]}, which the command runs. That was added.")

    def _let_follow_python(self) -> None:
        found = [(side, graph.following_python(side, other)) for side, other in self._each]
        for side, markers in found:
            for name, marker in markers.items():
                pin = replace(side.pins[name][0], marker=marker)
                self.good.pins[name] = self.bad.pins[name] = (pin,)

    def _hold_unavailable(self) -> None:
        """Nothing is varied that needs a version that cannot be had, or it would be blamed for the lack."""
        good, bad, differing = self.good, self.bad, self.differing()
        tied = graph.ties(good, bad, differing)
        lost = {n: e for n, e in {**good.failures, **bad.failures}.items() if n not in differing}
        lost |= {name: error for name, error in bad.failures.items() if name in good.failures}
        for name, error in lost.items():
            if name in self._named and not any(fnmatchcase(name, glob) for glob in self._context.options.ignore):
                raise SetupError(f"{error} `--ignore {name}` goes on without it.", error.output)
        old_needs = {(name, one.name) for name, one in graph.edges(good)}
        needy: dict[str, set[str]] = {}
        for name, other in ((name, one.name) for name, one in graph.edges(bad) if one.name in lost):
            if name in differing and (name, other) not in old_needs:
                needy.setdefault(other, set()).add(name)
        for name, other in ((name, other) for name, others in tied.items() for other in others):
            needy.setdefault(other, set()).add(name)
        held: dict[str, tuple[Side | None, str]] = {n: (None, f"{_why(e)}; no trial has it") for n, e in lost.items()}
        for failed, like, links in ((bad, good, needy), (good, bad, tied)):
            for gone, error in failed.failures.items():
                for name in (
                    sorted(graph.closure([gone], links) - lost.keys()) if gone not in lost or like is good else ()
                ):
                    reason = _why(error) if name == gone else f"it moves with {gone}, which cannot be had"
                    if held.setdefault(name, (like, f"{reason}; every trial is as in {like.label}"))[0] is not like:
                        raise SetupError(str(error), error.output)
        for name, (side, reason) in held.items():
            self._hold(name, side, reason)


def _why(error: SetupError) -> str:
    return str(error).rstrip(".")


def _listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    return ", ".join(every[:most]) + f" and {len(every) - most} more" * (len(every) > most)
