"""Two graphs as a list of moves, and the graph of any mix of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from whybreak.factors.npm.versions import admits, parsed
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Edge, Graph, Node


class Move(NamedTuple):
    """Requests for a name that got one release, and now get another. None is no release at all."""

    name: str
    good: NpmPackage | None
    bad: NpmPackage | None


Edges = Mapping[str, Edge]


@dataclass(frozen=True)
class Mix:
    own: Mapping[str, Edges]
    nodes: Mapping[str, Node]
    """Those that the project reaches, with this mix's edges."""

    @property
    def optional(self) -> tuple[str, ...]:
        """The names that are asked for only as optional dependencies."""
        askers = [*self.own.values(), *(node.edges for node in self.nodes.values())]
        asked = {(name, edge.section == "optionalDependencies") for edges in askers for name, edge in edges.items()}
        return tuple(sorted(name for name, _ in asked if (name, False) not in asked))


class Moves:
    """A request that both sides have follows its move. One that a single side has takes what its range admits.

    So a new release keeps the old dependencies that suit it, and brings the new ones that it must have.
    """

    def __init__(self, good: Graph, bad: Graph) -> None:
        self._good, self._bad = good, bad
        self.nodes = {**bad.nodes, **good.nodes}
        self._slots = [
            {e.slot: (name, e) for edges in _all_edges(side) for name, e in edges.items()} for side in (good, bad)
        ]
        self._ids = [{(name, self._package(edge)): edge.target for name, edge in side.values()} for side in self._slots]
        self._by_slot = dict(self._paired())
        self.all = list(dict.fromkeys([*self._by_slot.values(), *self._leftovers()]))
        self._by_name: defaultdict[str, list[Move]] = defaultdict(list)
        for move in self.all:
            self._by_name[move.name].append(move)

    def _package(self, edge: Edge) -> NpmPackage:
        return self.nodes[edge.target].package

    def _paired(self) -> Iterator[tuple[str, Move]]:
        """The requests that both sides have, or that the same asker has on one side only."""
        goods, bads = self._slots
        shared = set(goods.keys() & bads.keys())
        askers = [(self._good.own.get(f, {}), self._bad.own.get(f, {})) for f in {*self._good.own, *self._bad.own}]
        if self._good.manager == "pnpm":
            askers += [(n.edges, self._bad.nodes[i].edges) for i, n in self._good.nodes.items() if i in self._bad.nodes]
        shared.update(edge.slot for both in askers for edges in both for edge in edges.values())
        for slot in sorted(shared):
            good, bad = (self._package(side[slot][1]) if slot in side else None for side in self._slots)
            if good != bad:
                yield slot, Move((goods.get(slot) or bads[slot])[0], good, bad)

    def _leftovers(self) -> Iterator[Move]:
        """The releases that only one side has, paired in order. They move when those that ask for them do."""
        moved = [{(move.name, move[side]) for move in self._by_slot.values()} for side in (1, 2)]
        lists: defaultdict[str, tuple[list[NpmPackage], list[NpmPackage]]] = defaultdict(lambda: ([], []))
        for side in (0, 1):
            for name, package in self._ids[side].keys() - self._ids[1 - side].keys() - moved[side]:
                lists[name][side].append(package)
        for name, both in sorted(lists.items()):
            newest_first = (
                sorted(some, key=lambda p: (parsed(p.version), p.origin or ""), reverse=True) for some in both
            )
            yield from (Move(name, good, bad) for good, bad in zip_longest(*newest_first))

    def mix(self, chosen: Collection[Move]) -> Mix:
        own = {
            folder: self._edges(None, self._good.own.get(folder, {}), self._bad.own.get(folder, {}), chosen)
            for folder in {**self._good.own, **self._bad.own}
        }
        nodes: dict[str, Node] = {}
        queue = [edge.target for edges in own.values() for edge in edges.values()]
        for target in queue:
            if target not in nodes:
                nodes[target] = replace(self.nodes[target], edges=self.edges_of(target, chosen))
                queue += [edge.target for edge in nodes[target].edges.values()]
        return Mix(own, nodes)

    def edges_of(self, node: str, chosen: Collection[Move]) -> Edges:
        good, bad = (side.nodes[node].edges if node in side.nodes else {} for side in (self._good, self._bad))
        return self._edges(self.nodes[node].package, good, bad, chosen)

    def _edges(self, asker: NpmPackage | None, good: Edges, bad: Edges, chosen: Collection[Move]) -> Edges:
        edges = {}
        for name, edge in {**bad, **good}.items():
            ends = [side[edge.slot][1] if edge.slot in side else None for side in self._slots]
            if move := self._by_slot.get(edge.slot):
                found = ends[move in chosen]
            elif all(ends):  # one release, though pnpm may give it other peers
                found = ends[len(chosen) == len(self.all)]
            else:
                found = self._following(asker, name, edge, chosen, is_good=bool(ends[0]))
            if found:
                edges[name] = replace(found, section=edge.section) if asker else found
        return edges

    def _following(
        self, asker: NpmPackage | None, name: str, edge: Edge, chosen: Collection[Move], is_good: bool
    ) -> Edge:
        """Where a request of one side goes. A peer follows whatever its range says, since there must be only one."""
        package, moves = self._package(edge), self._by_name[name]
        if is_good:
            offers = [move.bad for move in moves if move.good == package and move in chosen]
        elif (name, package) in self._ids[0] or any(move.bad == package and move in chosen for move in moves):
            offers = []
        else:
            offers = [move.good for move in moves if move.bad == package]
        for offer in filter(None, offers):
            if self._accepts(asker, name, edge, offer) or (is_good and asker and name in asker.peers):
                return replace(edge, target=self._ids[is_good][name, offer])
        return edge

    def _accepts(self, asker: NpmPackage | None, name: str, edge: Edge, offer: NpmPackage) -> bool:
        wanted, locked = edge.wanted or (asker and (asker.ranges or {}).get(name)), self._package(edge)
        plain = offer.name == locked.name and not offer.origin and not locked.origin
        return bool(wanted and plain and admits(wanted, locked.version) and admits(wanted, offer.version))

    def requires(self) -> tuple[dict[Move, set[Move]], set[Move]]:
        """What each move takes along, and the moves that change nothing on their own."""
        required: dict[Move, set[Move]] = {move: set() for move in self.all}
        active, sharers = set(self._by_slot.values()), defaultdict(set)
        for move in self.all:
            if move.bad:
                for name, edge in self.edges_of(self._ids[1][move.name, move.bad], {move}).items():
                    others, got = self._by_name[name], self._package(edge)
                    if (name, got) not in self._ids[0]:
                        required[move].update([other for other in others if other.bad == got][:1])
                    for other in (other for other in others if other.good == got and other.bad):
                        sharers[other].add(move)
            for other in self._upset_peers(move.bad, is_good=False):
                required[move].add(other)
            for other in self._upset_peers(move.good, is_good=True):
                required[other].add(move)
        for node in self._good.nodes.values():
            for name, edge in node.edges.items():
                moves = (m for m in self._by_name[name] if m.good == self._package(edge) and m not in active)
                active.update([m for m in moves if m.bad and self._accepts(node.package, name, edge, m.bad)])
        for move, some in sharers.items():
            if move not in active and len(some) == 1:  # only a new release admits it
                required[move] |= some
                active.add(move)
        return {move: others - {move} for move, others in required.items()}, set(self.all) - active

    def _upset_peers(self, asker: NpmPackage | None, is_good: bool) -> Iterator[Move]:
        """The moves of a package's peers whose other side its ranges do not admit."""
        for peer, wanted in (asker.ranges or {}).items() if asker else ():
            for move in self._by_name[peer] if asker and peer in asker.peers else ():
                ours, theirs = (move.good, move.bad) if is_good else (move.bad, move.good)
                if ours and theirs and admits(wanted, ours.version) and not admits(wanted, theirs.version):
                    yield move


def _all_edges(graph: Graph) -> list[Edges]:
    """Of the project and all that it reaches. A lock file may have stale entries."""
    found, seen = list(graph.own.values()), set[str]()
    for edges in found:
        fresh = dict.fromkeys(edge.target for edge in edges.values() if edge.target not in seen)
        seen.update(fresh)
        found += [graph.nodes[node].edges for node in fresh]
    return found
