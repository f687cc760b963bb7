"""Lay a graph of packages out as nested `node_modules` folders, in which each finds the versions that it had."""

from collections import deque
from collections.abc import Callable, Mapping

from whybreak.model.npm import MODULES, NpmPackage, Tree, find, places

DEEPEST = 16
"""Versions that need each other in a circle would nest for ever."""


def lay_out(
    own: Mapping[str, Mapping[str, str]],
    edges: Callable[[str], Mapping[str, str]],
    package: Callable[[str], NpmPackage],
    like: Tree,
) -> dict[str, NpmPackage]:
    """Copies are hoisted, or go where `like` has them.

    `own` gives the nodes that each of the project's folders asks for, by name, and `edges` those that a node does.
    """
    nodes: dict[str, str] = {}
    size = -1
    while size != len(nodes):  # a copy that was put between two others may hide one from the other
        size = len(nodes)
        queue = deque([*sorted(own), *nodes])
        while queue:
            folder = queue.popleft()
            for name, node in (own[folder] if folder in own else edges(nodes[folder])).items():
                found = find(nodes, folder, name)
                if found and package(nodes[found]) == package(node):
                    continue
                free = [*places(folder, name)]
                free = free[: free.index(found)] if found else free
                if free and folder.count(MODULES) < DEEPEST:
                    path = next((path for path in free if path in like), free[0] if found else free[-1])
                    nodes[path] = node
                    queue.append(path)
    return {path: package(node) for path, node in sorted(nodes.items())}
