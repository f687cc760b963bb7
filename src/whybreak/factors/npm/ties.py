"""Which copies must move together, so that every package of a mix finds versions that it asked for."""

from collections.abc import Collection, Iterator

from whybreak.factors.links import inverse
from whybreak.factors.npm.versions import admits
from whybreak.model.npm import NpmPackage, Tree, find, places, split_path


def suits(asker: NpmPackage, name: str, found: NpmPackage | None) -> bool:
    if found is None:
        return name in asker.spare and not _is_own_build(asker, name)
    return bool(found.link or found.origin) or admits((asker.ranges or {})[name], found.version)


def _is_own_build(asker: NpmPackage, name: str) -> bool:
    """A package's binary for one platform is called optional, though one of them is needed."""
    return name not in asker.peers and (asker.ranges or {})[name] == asker.version


def unmet(tree: Tree, path: str) -> list[str]:
    """The dependencies for which a package finds no suitable version."""
    asker = tree[path]
    return [name for name in asker.ranges or () if not suits(asker, name, tree.get(find(tree, path, name) or ""))]


def ties(good: Tree, bad: Tree, differing: Collection[str]) -> dict[str, set[str]]:
    """For each path that differs, the others that it takes along.

    A range that a side itself breaks (by an override, say) ties nothing, so such a mix is still tried.
    """
    required: dict[str, set[str]] = {path: set() for path in differing}
    names = {split_path(path)[1] for path in required}
    for path in required:
        holder = split_path(path)[0]
        if holder in required and holder not in good:
            required[path].add(holder)
        elif holder in required and holder not in bad:
            required[holder].add(path)
        if path in bad:
            for name in names.intersection(bad[path].ranges or ()):
                required[path].update(_brought(good, bad, path, name))
    for path, asker in good.items():
        for name in names.intersection(asker.ranges or ()):
            for upsetting, cure in _upset(good, bad, path, name):
                required[upsetting].update(cure)
    required = {path: {other for other in others if other in required} - {path} for path, others in required.items()}
    _tie_newcomers(required, good)
    return required


def _way(tree: Tree, path: str, name: str) -> list[str]:
    """The places that a package looks in, up to where it finds a name."""
    way = [*places(path, name)]
    found = find(tree, path, name)
    return way[: way.index(found) + 1] if found else way


def _brought(good: Tree, bad: Tree, path: str, name: str) -> list[str]:
    """A new version brings its own copy of a dependency, unless whatever it could find in any mix suits it."""
    if not suits(bad[path], name, bad.get((way := _way(bad, path, name))[-1])):
        return []
    possible: list[NpmPackage | None] = []
    for place in places(path, name):
        possible += [side[place] for side in (good, bad) if place in side]
        if place in good and place in bad:
            break
    else:
        possible += [None] * (way[-1] in bad and not find(good, path, name))
    return [] if all(suits(bad[path], name, one) for one in possible) else way


def _upset(good: Tree, bad: Tree, path: str, name: str) -> Iterator[tuple[str, list[str]]]:
    """Each move that alone leaves an old package without a suitable dependency, and the moves that cure that."""
    asker, way = good[path], _way(good, path, name)
    if not suits(asker, name, good.get(way[-1])):
        return
    bad_way = _way(bad, path, name)
    cure = bad_way if path in bad and suits(asker, name, bad.get(bad_way[-1])) else [path]
    for place in way:
        if good.get(place) != bad.get(place):
            behind = (good[other] for other in places(path, name) if other != place and other in good)
            if not suits(asker, name, bad.get(place) or next(behind, None)):
                yield place, cure


def _tie_newcomers(required: dict[str, set[str]], good: Tree) -> None:
    """An added package that only one other brings is no suspect of its own: nothing else would load it."""
    for path, bringers in inverse(required).items():
        if path not in good and len(bringers) == 1:
            required[path] |= bringers


def depths(tree: Tree, direct: Collection[str]) -> dict[str, int]:
    """How many dependencies lie between the project and each package that it reaches."""
    found = dict.fromkeys(sorted(path for path in direct if path in tree), 0)
    queue = list(found)
    for path in queue:
        for name in tree[path].ranges or ():
            if (other := find(tree, path, name)) and other not in found:
                found[other] = found[path] + 1
                queue.append(other)
    return found
