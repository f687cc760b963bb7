"""Two lock files of Yarn or pnpm. Each trial is a lock file of its own, which that package manager installs."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from whybreak.builders.npm import registry
from whybreak.builders.npm.depot import depot
from whybreak.errors import BuildError, SetupError
from whybreak.factors.factor import Context, Factor
from whybreak.factors.links import closure, inverse
from whybreak.factors.npm import lockfiles, versions
from whybreak.factors.npm.moves import Move, Moves
from whybreak.factors.npm.words import entry, override, shown
from whybreak.model.difference import Difference, Releases
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Graph, NeedsInstall
from whybreak.model.plan import Plan
from whybreak.model.report import Change, NotVaried

IDLE_PRIOR = 0.001
"""Of a move that changes nothing on its own. It is listed, and comes along with those that require it."""


class Managed(Factor):
    """A difference's payload is its Move, or the pins of a release between."""

    def __init__(self, good: Graph, bad: Graph, root: str, context: Context) -> None:
        self._root, self._context = root, context
        self._depot = context.site and depot(context.project / root, context.site)
        self._gone: dict[NpmPackage, BuildError] = {}
        self._good, self._bad = self._described(good, bad), self._described(bad, good)
        self._moves = Moves(self._good, self._bad)
        self._ties, idle = self._moves.requires()
        asked = (
            (name, side.nodes[e.target].package)
            for side in (good, bad)
            for own in side.own.values()
            for name, e in own.items()
        )
        self._direct = set(asked)
        self._users = inverse({node.package.name: node.edges for side in (good, bad) for node in side.nodes.values()})
        self._always = closure(self._ties, [move for move in self._ties if move.good in self._gone])
        held = self._always | closure(inverse(self._ties), [move for move in self._ties if move.bad in self._gone])
        self.not_varied = [NotVaried(move.name, self._why_held(move)) for move in self._ties if move in held]
        moves = sorted((move for move in self._ties if move not in held), key=lambda move: not self._is_direct(move))
        self.differences = [self._difference(move, move in idle) for move in moves]

    def _described(self, side: Graph, other: Graph) -> Graph:
        """With the ranges and peers that its lock file leaves out, for the releases that only it has."""
        spare = {e.target for node in side.nodes.values() for e in node.edges.values() if e.section != "dependencies"}
        lacking = {
            key: node
            for key, node in side.nodes.items()
            if key not in other.nodes and node.package.ranges is None
            if not (node.package.origin or node.package.optional or key in spare)
        }
        if self._depot:
            with suppress(SetupError):  # the package manager may have settings that npm lacks, and will say
                store = self._depot.store
                self._gone |= store.fetch((node.package for node in lacking.values()), self._context.notify)
                there = {key: node for key, node in lacking.items() if node.package not in self._gone}
                fuller = {key: replace(node, package=store.described(node.package)) for key, node in there.items()}
                return replace(side, nodes={**side.nodes, **fuller})
        return side

    def _why_held(self, move: Move) -> str:
        lost = next((package for package in (move.bad, move.good) if package in self._gone), None)
        return str(self._gone[lost]) if lost else "it moves with a package that cannot be fetched"

    def _is_direct(self, move: Move) -> bool:
        return any((move.name, package) in self._direct for package in (move.good, move.bad))

    def _key(self, move: Move) -> str:
        return f"npm:{self._root}:{move.name}:{shown(move.good, move.name)}:{shown(move.bad, move.name)}"

    def _difference(self, move: Move, idle: bool) -> Difference:
        name, good, bad = move
        prior = versions.prior(good, bad, self._is_direct(move))
        return Difference(
            self._key(move),
            Change("npm", name, shown(good, name), shown(bad, name)),
            requires=tuple(sorted(map(self._key, self._ties[move]))),
            terms=tuple(sorted({package.name for package in (good, bad) if package} - {name})),
            users=tuple(sorted(self._users.get(name, ()))),
            prior=IDLE_PRIOR if idle else prior,
            payload=move,
        )

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        pins = {move: v for d in chosen if isinstance(d.payload, dict) for move, v in d.payload.items()}
        moves = {*self._always, *pins, *(d.payload for d in chosen if isinstance(d.payload, Move))}
        mix, context, manager = self._moves.mix(moves), self._context, self._bad.manager
        write = lockfiles.for_pnpm if manager == "pnpm" else lockfiles.for_yarn
        files = write(self._good, self._bad, mix, {move.name for move in moves}, pins)
        source, settings = context.source / self._root, context.project / self._root
        own = tuple(sorted(mix.own))
        need = NeedsInstall(self._root, source, settings, own, manager, self._usual(), files, not pins, mix.optional)
        if manager != "berry" or not self._depot:
            return plan.adding(need)
        # `yarn run` checks the manifests against the lock file, and Plug'n'Play keeps its map beside them.
        made = self._depot.installs.files_of(need, context.notify)
        return plan.adding(
            need, files={posixpath.normpath(f"{self._root}/{name}"): data for name, data in made.items()}
        )

    def _usual(self) -> str:
        lock = self._bad.lock
        if self._bad.manager == "pnpm":
            return "8" if lock["lockfileVersion"].startswith("6") else "10"
        return "1" if self._bad.manager == "yarn" else "3" if str(lock["__metadata"].get("version")) in "456" else "4"

    def split(self, difference: Difference) -> Releases | None:
        move = difference.payload
        assert isinstance(move, Move)
        name, good, bad = move
        if not (self._depot and good and bad) or good.name != bad.name or good.origin or bad.origin:
            return None
        published = registry.releases(self._depot.client, bad.name, bad.version)
        in_step = [
            other
            for other in closure(self._ties, [move])
            if other.good and other.bad and (other.good.version, other.bad.version) == (good.version, bad.version)
            if move in closure(self._ties, [other])
        ]

        def pin(version: str) -> str:
            wanted = lockfiles.exactly(name, bad, version)
            return entry(name, wanted) if self._is_direct(move) else override(self._bad.manager, name, wanted)

        return Releases(
            versions.between(good.version, bad.version, published),
            lambda version: replace(difference, payload=dict.fromkeys(in_step, version)),
            pin,
        )
