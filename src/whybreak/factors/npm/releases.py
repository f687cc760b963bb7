"""Put a release that neither side has into a tree, with dependencies that suit it."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from whybreak.builders.npm import registry
from whybreak.builders.npm.store import Store
from whybreak.errors import BuildError
from whybreak.factors.npm.ties import suits, unmet
from whybreak.model.npm import MODULES, NpmPackage, Tree, find, split_path
from whybreak.sources.npm.layout import DEEPEST


class Release:
    """`packages` are those to put in, by path: the one being narrowed, and any that are released in step with it."""

    def __init__(self, packages: Tree, published: str | None, store: Store, known: Sequence[NpmPackage]) -> None:
        self.packages, self._published, self._store, self._known = packages, published, store, known

    def within(self, mixes: Sequence[Tree]) -> dict[str, NpmPackage]:
        """In the first of some mixes that suits it best. What that lacks is nested below it, to disturb no other."""
        fresh = {path: self._store.described(package) for path, package in self.packages.items()}
        trees = ({**mix, **fresh} for mix in mixes)
        tree = min(trees, key=lambda tree: sum(len(unmet(tree, path)) for path in tree))
        queue = list(fresh)
        for path in queue:
            for name in unmet(tree, path):
                if name in tree[path].peers and find(tree, path, name):
                    continue  # a second copy of a peer would be a fault of its own
                found = next((one for one in self._offers(name) if suits(tree[path], name, one)), None)
                if found and path.count(MODULES) < DEEPEST:
                    tree[place := f"{path}/{MODULES}/{name}"] = found
                    queue += [place, *(other for other in tree if split_path(other)[0] == path)]
                elif name not in tree[path].spare:
                    raise BuildError(f"No release of {name} suits {tree[path]}.")
        return tree

    def _offers(self, name: str) -> Iterator[NpmPackage]:
        yield from (package for package in self._known if package.name == name and not package.link)
        yield from (package for path, package in self._resolved.items() if split_path(path)[1] == name)

    @cached_property
    def _resolved(self) -> Tree:
        """As of its own day, so that no later release of a dependency is blamed on it."""
        wanted = {split_path(path)[1]: f"npm:{package}" for path, package in self.packages.items()}
        day = self._published and (datetime.fromisoformat(self._published) + timedelta(hours=1)).isoformat()
        manifests = {"package.json": {"dependencies": wanted}}
        return registry.resolved(self._store.client, manifests, day, "--force").packages
