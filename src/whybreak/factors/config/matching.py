"""Which member of the bad file stands for which of the good one."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest

from whybreak.factors.config.spelling import leaves, meaning
from whybreak.hunks import hunks_between
from whybreak.model.config import ConfigFile, Node

MOST_PAIRS = 10_000
"""Past this many possible pairs, changed items are paired by position and not by likeness."""
Match = tuple[Node | None, Node | None]


def matched(good: ConfigFile, bad: ConfigFile, old: Node, new: Node) -> list[Match]:
    """The members of both in the good file's order. One that it lacks follows its neighbour in the bad file."""
    olds, news = _by_key(good, old), _by_key(bad, new)
    partners: dict[Node, Node] = {}
    for key, ones in olds.items():
        others = news.get(key, ())
        if len(ones) == len(others) == 1 and (old.shape != "list" or ones[0].shape == others[0].shape != "scalar"):
            partners[ones[0]] = others[0]
        elif others:
            partners.update(_aligned(good, bad, ones, others, must_be_alike=old.shape == "list"))
    shared = set(partners.values())
    following: dict[Node | None, list[Match]] = {}
    previous = None
    for member in new.children:
        if member in shared:
            previous = member
        else:
            following.setdefault(previous, []).append((None, member))
    matches: list[Match] = []
    previous = None
    for member in old.children:
        if partner := partners.get(member):
            matches += following.get(previous, ())
            previous = partner
        matches.append((member, partner))
    matches += following.get(previous, ())
    return sorted(matches, key=is_section) if good.format in ("toml", "ini") else matches


def is_section(match: Match) -> bool:
    return any(member and member.section for member in match)


def bad_order(matches: Sequence[Match], new: Node) -> list[int] | None:
    """The matches as the bad file orders them, if it orders the members of both otherwise."""
    shared = [other.head for one, other in matches if one and other]
    if shared == sorted(shared):
        return None
    places, place = [], new.head - 1
    for match in matches:
        place = match[1].head if match[1] else place
        places.append((is_section(match), place))
    return sorted(range(len(matches)), key=places.__getitem__)


def _by_key(file: ConfigFile, parent: Node) -> dict[Hashable, list[Node]]:
    """Most readers of INI fold the case of keys, and would refuse a mix that had both `Host` and `host`."""
    members: dict[Hashable, list[Node]] = {}
    folds = file.format == "ini"
    for member in parent.children:
        key = (member.key,) if member.section else member.key.lower() if folds else member.key
        members.setdefault(key, []).append(member)
    return members


def _aligned(
    good: ConfigFile, bad: ConfigFile, olds: Sequence[Node], news: Sequence[Node], must_be_alike: bool
) -> Iterator[tuple[Node, Node]]:
    """Pair the items of a list, the documents of a file, or the members that repeat a key. Pairs never cross."""
    i = j = 0
    for old, new in hunks_between([meaning(good, one) for one in olds], [meaning(bad, other) for other in news]):
        yield from zip(olds[i : old.start], news[j : new.start], strict=True)
        ones, others = olds[old.start : old.stop], news[new.start : new.stop]
        if len(ones) * len(others) > MOST_PAIRS or (len(ones) == len(others) == 1 and not must_be_alike):
            yield from ((one, other) for one, other in zip_longest(ones, others) if one and other)
        else:
            yield from _likest(ones, others, floor=0 if must_be_alike else 1e-6)
        i, j = old.stop, new.stop
    yield from zip(olds[i:], news[j:], strict=True)


def _likest(olds: Sequence[Node], news: Sequence[Node], floor: float) -> list[tuple[Node, Node]]:
    """The pairs that share the most values in all. With a `floor` above 0, those that share none are paired too."""
    contents = {node: _marks(node) for node in (*olds, *news)}
    best: list[tuple[float, list[tuple[Node, Node]]]] = [(0, [])] * (len(news) + 1)
    for one in olds:
        row = best[:1]
        for index, other in enumerate(news):
            likeness = floor + len(contents[one] & contents[other]) / (len(contents[one] | contents[other]) or 1)
            paired = best[index][0] + likeness, [*best[index][1], (one, other)]
            row.append(max(row[index], best[index + 1], paired, key=lambda way: way[0]))
        best = row
    return best[-1][1]


def _marks(node: Node) -> set[tuple[str, str]]:
    """What an item may be known by: its members, or the name in `NAME=value`."""
    if node.shape == "scalar" and (assignment := re.match(r"[\w.-]+=(?!=)", node.value)):
        return {("", assignment[0])}
    return {(name, leaf.value) for name, leaf in leaves(node, "") if name}
