"""Which of a YAML file's edits need which, so that no mix has an alias without its anchor."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from whybreak.factors.config.template import Edit
from whybreak.model.config import ConfigFile, Node


def references(file: ConfigFile, node: Node | None) -> set[str]:
    """The `&anchors` and `*aliases` within a member."""
    if node is None:
        return set()
    start, stop = (bisect_left(file.references, (position, "")) for position in (node.head, node.tail))
    return {name for _, name in file.references[start:stop]}


def requirements(good: ConfigFile, bad: ConfigFile, edits: Sequence[Edit]) -> dict[Edit, list[Edit]]:
    """A new alias needs the edits that bring its anchor, and an edit that takes an anchor needs its aliases gone.

    Moving keys may put an anchor after its alias, so it counts as taking every anchor among them and bringing it back.
    """
    if not (good.references or bad.references):
        return {}
    bringing, taking, old_users, new_users = (defaultdict[str, list[Edit]](list) for _ in range(4))
    for edit in edits:
        old, new = references(good, edit.old), references(bad, edit.new)
        stays = old & new if edit.spot else set()
        for found, anchors, aliases in ((old, taking, old_users), (new, bringing, new_users)):
            for name in found:
                if name[0] == "&" and name not in stays:
                    anchors[name[1:]].append(edit)
                elif name[0] == "*" and edit.spot:
                    aliases[name[1:]].append(edit)
    needs: dict[Edit, list[Edit]] = defaultdict(list)
    for name in {*bringing, *taking}:
        for edit in (*new_users[name], *taking[name]):
            needs[edit] += bringing[name]
        for edit in bringing[name]:
            needs[edit] += [other for other in taking[name] if other.spot]
        for edit in taking[name]:
            needs[edit] += old_users[name]
    return {edit: [other for other in dict.fromkeys(others) if other is not edit] for edit, others in needs.items()}
