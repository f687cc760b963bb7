"""Two `node_modules` trees, compared copy by copy."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from whybreak.builders.npm import registry
from whybreak.builders.npm.depot import depot
from whybreak.builders.npm.store import Store
from whybreak.builders.runtime import interpreter
from whybreak.errors import BuildError, SetupError
from whybreak.factors.factor import Context, Factor
from whybreak.factors.links import closure, inverse
from whybreak.factors.npm import sides, versions
from whybreak.factors.npm.releases import Release
from whybreak.factors.npm.ties import depths, ties
from whybreak.factors.npm.words import entry, override, shown
from whybreak.model.difference import Difference, Releases
from whybreak.model.npm import NeedsTree, NpmPackage, NpmPackages, Tree, find, is_nested, own_folder, split_path
from whybreak.model.plan import Plan
from whybreak.model.report import Change, NotVaried
from whybreak.sources.npm.installed import LABEL, own_folders
from whybreak.sources.npm.manifest import asked_for, manifest_in


class Copies(Factor):
    """A difference's payload is its path, or a Release to put there."""

    def __init__(self, good: NpmPackages, bad: NpmPackages, root: str, context: Context) -> None:
        self._root, self._context = root, context
        self._good, self._bad = dict(good.packages), dict(bad.packages)
        self._store: Store | None = None
        self._platform: Mapping[str, str] = sides.likely_platform()
        gone = self._prepare()
        self._own = tuple(sorted({"", *map(own_folder, (*self._good, *self._bad))}))
        self._direct = {*(good.direct or ()), *(bad.direct or ())} or self._asked_for()
        differing = [
            path for path in {**self._good, **self._bad} if not _same(self._good.get(path), self._bad.get(path))
        ]
        held = {path: reason for path in differing if (reason := self._foreign(path))}
        for path in sorted(self._good.keys() - differing):
            sums = {side[path].integrity for side in (self._good, self._bad)}
            if sum((one or "").startswith("sha512-") for one in sums) == 2:
                held[path] = "the two sides have one version of it, with different checksums"
            self._good[path] = self._bad[path]
        self._ties = ties(self._good, self._bad, [path for path in differing if path not in held])
        if LABEL in (good.label, bad.label):  # what was never installed here does not differ
            held = {path: reason for path, reason in held.items() if path in self._good and path in self._bad}
        held |= self._hold_back(gone)
        self.not_varied = [NotVaried(split_path(path)[1], f"{reason}{_at(path)}") for path, reason in held.items()]
        self._users = inverse({p.name: p.ranges or () for side in (self._good, self._bad) for p in side.values()})
        self.differences = [self._difference(path) for path in self._in_order() if path not in held]

    def _prepare(self) -> dict[NpmPackage, BuildError]:
        """Fetch both sides once. Gives the packages that cannot be had."""
        site, notify = self._context.site, self._context.notify
        if site is None:
            return {}
        kept = depot(self._context.project / self._root, site)
        self._store = kept.store
        self._platform = self._platform if site.is_host else {}
        with suppress(SetupError):  # the site may have no Node but the trial's own
            self._platform = kept.platform(site, interpreter("node", Plan(), site, notify))
        every = sorted([*self._bad.values(), *self._good.values()], key=lambda package: not package.integrity)
        native = (p for p in every if not p.platforms or (self._platform and p.runs_on(self._platform)))
        gone = kept.store.fetch(native, notify)
        self._good, self._bad = (sides.described(side, kept.store, self._platform) for side in (self._good, self._bad))
        return gone

    def _asked_for(self) -> set[str]:
        root = self._context.source / self._root
        asked = [(f, name) for f in {*self._own, *own_folders(root)} for name in asked_for(manifest_in(root / f))]
        return {path for side in (self._good, self._bad) for one in asked if (path := find(side, *one))}

    def _foreign(self, path: str) -> str | None:
        present = filter(None, (self._good.get(path), self._bad.get(path)))
        return None if any(package.runs_on(self._platform) for package in present) else "it is for another platform"

    def _hold_back(self, gone: Mapping[NpmPackage, BuildError]) -> dict[str, str]:
        """A version that cannot be had stays out of every trial, and so does all that cannot do without it."""
        held: dict[str, str] = {}
        needed_by = inverse(self._ties)
        for side, other_side, links in ((self._bad, self._good, needed_by), (self._good, self._bad, self._ties)):
            for path in [path for path in self._ties if side.get(path) in gone and path not in held]:
                lost = side[path]
                for moved in sorted(closure(links, [path]) - held.keys()):
                    held[moved] = f"it moves with {lost}, which cannot be fetched"
                    side.pop(moved, None)
                    side.update({moved: other_side[moved]} if moved in other_side else {})
                held[path] = str(gone[lost])
        return held

    def _in_order(self) -> list[str]:
        """Of those that move as one, the first is named: the nearest to the project, and one that can be pinned."""
        steps = depths(self._good, self._direct) | depths(self._bad, self._direct)

        def rank(path: str) -> tuple[float, ...]:
            nearness = steps.get(path, 99) if path in self._bad else 99
            return nearness, path not in self._good, -self._prior(path), -len(self._ties[path])

        return sorted(sorted(self._ties), key=rank)

    def _prior(self, path: str) -> float:
        return versions.prior(self._good.get(path), self._bad.get(path), path in self._direct)

    def _key(self, path: str) -> str:
        return f"npm:{self._shown_path(path)}"

    def _shown_path(self, path: str) -> str:
        return path if self._root == "." else f"{self._root}/{path}"

    def _difference(self, path: str) -> Difference:
        name, good, bad = split_path(path)[1], self._good.get(path), self._bad.get(path)
        return Difference(
            self._key(path),
            Change("npm", name, shown(good, name), shown(bad, name), path=self._shown_path(path)),
            requires=tuple(sorted(map(self._key, self._ties[path]))),
            terms=tuple(sorted({package.name for package in (good, bad) if package} - {name})),
            users=tuple(sorted(self._users.get(name, ()))),
            prior=self._prior(path),
            payload=path,
        )

    def _mix(self, paths: set[str]) -> Tree:
        kept = {path: package for path, package in self._good.items() if path not in paths}
        return dict(sorted((kept | {path: self._bad[path] for path in paths if path in self._bad}).items()))

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        paths = {difference.payload for difference in chosen if isinstance(difference.payload, str)}
        tree = self._mix(paths)
        for release in (d.payload for d in chosen if isinstance(d.payload, Release)):
            # A release between the two may go better with the good side's dependencies than with the bad side's.
            companions = closure(self._ties, release.packages)
            tree = release.within([self._mix(closure(self._ties, paths - companions) & paths), tree])
        context = self._context
        return plan.adding(
            NeedsTree(self._root, context.source / self._root, context.project / self._root, self._own, tree)
        )

    def split(self, difference: Difference) -> Releases | None:
        path, store = str(difference.payload), self._store
        good, bad = self._good.get(path), self._bad.get(path)
        if not (store and good and bad) or good.name != bad.name or any(p.link or p.origin for p in (good, bad)):
            return None
        published = registry.releases(store.client, bad.name, bad.version)
        in_step = {
            other: self._bad[other].name
            for other in closure(self._ties, [path])
            if other in self._good and other in self._bad and path in closure(self._ties, [other])
            if (self._good[other].version, self._bad[other].version) == (good.version, bad.version)
            if not self._bad[other].optional or other == path
        }
        known = [*self._good.values(), *self._bad.values()]

        def apply(version: str) -> Difference:
            packages = {place: NpmPackage(name, version) for place, name in in_step.items()}
            return replace(difference, payload=Release(packages, published.get(version), store, known))

        def pin(version: str) -> str:
            name = difference.change.name
            wanted, holder = shown(NpmPackage(bad.name, version), name), split_path(path)[0]
            if path in self._direct:
                twins = (other for place, other in sorted(in_step.items()) if place != path and place in self._direct)
                return ", ".join([entry(name, wanted), *(entry(twin, version) for twin in twins)])
            root = self._context.source / self._root
            if not (root / "package-lock.json").exists():  # a capsule's packages may be another manager's
                for lock, manager in (("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")):
                    if (root / lock).exists():
                        return override(manager, name, wanted)
            return entry("overrides", {split_path(holder)[1]: {name: wanted}} if is_nested(holder) else {name: wanted})

        return Releases(versions.between(good.version, bad.version, published), cache(apply), pin)


def _same(good: NpmPackage | None, bad: NpmPackage | None) -> bool:
    """A workspace is the project's own code, whatever version it calls itself."""
    return good == bad or bool(good and bad and good.link and good.link == bad.link)


def _at(path: str) -> str:
    return f" ({path})" if split_path(path)[0] else ""
