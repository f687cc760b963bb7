"""Python and Node as differences."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from whybreak.builders.runtime.versions import TITLES, Version
from whybreak.errors import InputError, SetupError
from whybreak.factors.factor import Context, Factor
from whybreak.factors.runtime.followers import followers
from whybreak.factors.runtime.sides import Named, Resolver
from whybreak.model.difference import Difference, Releases
from whybreak.model.plan import Plan, Runtime
from whybreak.model.report import Change, NotVaried
from whybreak.model.runtime import Runtimes
from whybreak.model.setup import Pair

NEW_SERIES = 4.0
"""The prior of a new Python minor or Node major version, which all of a program's code meets."""
_USUAL_FILES = {"python": ".python-version", "node": ".nvmrc"}


def compare(pairs: Sequence[Pair[Runtimes]], context: Context) -> Factor:
    return RuntimeFactor(pairs, context)


class RuntimeFactor(Factor):
    def __init__(self, pairs: Sequence[Pair[Runtimes]], context: Context) -> None:
        self._context, self._resolver = context, Resolver(context)
        self.differences: list[Difference] = []
        self.not_varied: list[NotVaried] = []
        self.notes: list[str] = []
        self._good: dict[str, str] = {}
        """The release of each runtime in a trial that does not take the bad one."""
        self._followers: list[Factor] = []
        self._files: dict[str, str] = {}
        goods, bads = _merged([pair.good for pair in pairs]), _merged([pair.bad for pair in pairs])
        for name in dict.fromkeys([*goods, *bads]):
            good, bad = (side[name].versions[name] if name in side else None for side in (goods, bads))
            if name in TITLES:
                self._files[name] = (bads.get(name) or goods[name]).file or _USUAL_FILES[name]
                self._compare(name, good, bad)
            elif good != bad and all(pair.good and pair.bad for pair in pairs):
                reason = f"{good or 'absent'} → {bad or 'absent'}, and only Python and Node can be varied"
                self.not_varied.append(NotVaried(name, reason))

    def _compare(self, name: str, good_text: str | None, bad_text: str | None) -> None:
        good, bad = (self._resolver.named(name, text) for text in (good_text, bad_text))
        change = Change("runtime", name, good.text, bad.text)
        if self._context.site is None:
            self._list(change, good, bad)
            return
        good, bad = (self._resolver.obtained(name, side) for side in (good, bad))
        releases = list(dict.fromkeys(side.release for side in (good, bad) if side.release))
        problem = good.problem or bad.problem
        try:
            self._use(name, releases)
        except SetupError as error:
            problem, releases = str(error).rstrip("."), []
        if problem:
            instead = f"{TITLES[name]} {releases[0]}" if releases else "the command's own"
            self.not_varied.append(NotVaried(name, f"{problem}; every trial uses {instead}"))
        elif len(releases) == 2:
            self.differences.append(_difference(change, *releases))
            if vague := [f"{side.text} is {side.release}" for side in (good, bad) if side.text != side.release]:
                self.notes.append(f"In trials, {TITLES[name]} {' and '.join(vague)}.")
        elif not good.is_like(bad):
            self.not_varied.append(NotVaried(name, f"{good.text} and {bad.text} are both {releases[0]} here"))

    def _list(self, change: Change, good: Named, bad: Named) -> None:
        """Without a site nothing is fetched, so only what the names themselves say is known."""
        if good.is_like(bad):
            return
        if problem := good.problem or bad.problem:
            self.not_varied.append(NotVaried(change.name, problem))
        else:
            self.differences.append(Difference(f"runtime:{change.name}", change))

    def _use(self, name: str, releases: Sequence[str]) -> None:
        site = self._context.site
        assert site is not None
        own = self._resolver.own(name)
        if not releases or (self._context.trusted and own and releases == [own.version]):
            return  # the command is left as it is, with its own virtual environment
        self._followers += followers(name, releases, self._context, self.notes.append)
        self._good[name] = releases[0]

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        releases = self._good | {difference.change.name: _releases_of(difference)[1] for difference in chosen}
        for follower in self._followers:
            plan = follower.add_to(plan, ())
        return plan.adding(*(Runtime(name, release, self._resolver.program) for name, release in releases.items()))

    def split(self, difference: Difference) -> Releases | None:
        name = difference.change.name
        good, bad = (Version.parse(release) for release in _releases_of(difference))
        if not (good and bad) or (good.family, good.build) != (bad.family, bad.build):
            return None
        low, high = sorted((good.order, bad.order))
        between = [
            release
            for release in self._resolver.releases(name)
            if low < release.order < high and release == replace(good, numbers=release.numbers, early="")
        ]
        between.sort(key=lambda release: release.order, reverse=good.order > bad.order)
        return Releases(
            [str(release) for release in (good, *between, bad)],
            lambda release: replace(difference, payload=(str(good), release)),
            lambda release: self._pin(name, release),
        )

    def _pin(self, name: str, release: str) -> str:
        file = self._files[name]
        return _tool_line(name, release) if file == ".tool-versions" else f"echo {release} > {file}"

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes | None:
        releases = {difference.change.name: _releases_of(difference)[1] for difference in chosen if difference.payload}
        if len(releases) == 1 and "tool-versions" not in path.name:
            return "".join(f"{release}\n" for release in releases.values()).encode()
        return "".join(f"{_tool_line(*item)}\n" for item in (self._good | releases).items()).encode()


def _merged(parts: Sequence[Runtimes | None]) -> dict[str, Runtimes]:
    """For each runtime, the part of one side that names it."""
    merged: dict[str, Runtimes] = {}
    for part in filter(None, parts):
        for name, version in part.versions.items():
            if (first := merged.setdefault(name, part)).versions[name] != version:
                raise InputError(
                    f"{first.label} names {name} {first.versions[name]}, and {part.label} names {version}. "
                    "Give one of them for each side."
                )
    return merged


def _difference(change: Change, good: str, bad: str) -> Difference:
    series = 2 if change.name == "python" else 1
    prior = 1.0 if good.split(".")[:series] == bad.split(".")[:series] else NEW_SERIES
    return Difference(f"runtime:{change.name}", change, prior=prior, payload=(good, bad))


def _releases_of(difference: Difference) -> tuple[str, str]:
    assert isinstance(difference.payload, tuple)
    return difference.payload


def _tool_line(name: str, release: str) -> str:
    return f"{'nodejs' if name == 'node' else name} {release}"
