"""Check one side's packages, and learn from the registry what its source does not say."""

import posixpath
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from platform import libc_ver, machine

from whybreak.builders.npm.store import Store
from whybreak.errors import BuildError, InputError
from whybreak.model.npm import (
    MODULES,
    NAME,
    UNKNOWN_ORIGIN,
    VERSION,
    NpmPackage,
    NpmPackages,
    Tree,
    find,
    is_package_path,
    is_plain_path,
    split_path,
)
from whybreak.model.npm_graph import Edge, Graph
from whybreak.sources.document import Document
from whybreak.sources.npm import pnpm
from whybreak.sources.npm.installed import LABEL
from whybreak.sources.npm.layout import lay_out
from whybreak.sources.npm.package_lock import locked_in


def check(side: NpmPackages) -> None:
    """Of a stranger's packages: nothing may lead out of the project, or mean anything but a release."""
    if side.root not in ("", ".") and not is_plain_path(side.root):
        raise InputError(f"{side.label}: {side.root!r} is no folder of the project.")
    for path, package in side.packages.items():
        if not is_package_path(path):
            raise InputError(f"{side.label}: {path!r} cannot be the folder of a package.")
        if package.link:
            target = posixpath.normpath(posixpath.join(side.root, package.link))
            if target != "." and not is_plain_path(target):
                raise InputError(f"{side.label}: {path} links to {package.link!r}, outside the project's own code.")
        elif not package.origin and not (NAME.fullmatch(package.name) and VERSION.fullmatch(package.version)):
            raise InputError(f"{side.label}: {str(package)!r} at {path} cannot be a release of a package.")


def likely_platform() -> dict[str, str]:
    """This machine in Node's words, without starting it."""
    cpu = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}.get(machine().lower(), "")
    return {"os": sys.platform, "cpu": cpu, "libc": libc_ver()[0]}


def with_known_origins(side: NpmPackages | Graph, folder: Path) -> NpmPackages | Graph:
    """A capsule has no addresses. The user's own lock file gives those of the same packages in the same places."""
    if isinstance(side, Graph) or not any(package.origin for package in side.packages.values()):
        return side
    ours = locked_in(folder / "package-lock.json")

    def known(path: str, package: NpmPackage) -> NpmPackage:
        found = ours.get(path)
        return (
            found
            if package.origin == UNKNOWN_ORIGIN and found and found.origin and str(found) == str(package)
            else package
        )

    return replace(side, packages={path: known(path, package) for path, package in side.packages.items()})


def described(tree: Tree, store: Store, platform: Mapping[str, str]) -> dict[str, NpmPackage]:
    """A side that has only names and versions, with ranges and platforms. It may have been made on another one."""
    packages = dict(tree)
    for path, package in tree.items():
        if package.ranges is None and not package.link:
            with suppress(BuildError):
                packages[path] = store.described(package)
    for path, package in list(packages.items()):
        copies = [found for name in package.spare - package.peers if (found := find(tree, path, name))]
        packages |= {found: replace(packages[found], optional=True) for found in copies if not tree[found].integrity}
        if foreign := next((found for found in copies if not packages[found].runs_on(platform)), None):
            for build in _builds_for(package, store, platform):
                packages.setdefault(posixpath.join(split_path(foreign)[0], MODULES, build.name), build)
    return packages


def _builds_for(package: NpmPackage, store: Store, platform: Mapping[str, str]) -> list[NpmPackage]:
    """Those of a package's optional binaries that are for this platform."""
    builds = []
    for name in sorted(package.spare - package.peers):
        version, words = (package.ranges or {}).get(name, ""), re.split(r"[/-]", name)
        if (
            VERSION.fullmatch(version)
            and NAME.fullmatch(name)
            and {platform.get("os"), platform.get("cpu")} <= {*words}
        ):
            with suppress(BuildError):
                builds.append(store.described(NpmPackage(name, version, optional=True)))
    return [build for build in builds if build.runs_on(platform)]


def installed_graph(root: Path, project: Path, other: Graph) -> Graph | None:
    """pnpm keeps a copy of the lock file that it last installed."""
    copy = root / MODULES / ".pnpm" / "lock.yaml"
    if other.manager != "pnpm" or not copy.is_file():
        return None
    document = Document(LABEL, project, root / "pnpm-lock.yaml")
    return pnpm.read(document, Document(LABEL, project, copy))


def as_tree(side: NpmPackages | Graph, other: NpmPackages | Graph) -> NpmPackages:
    """A graph's packages in npm's layout, and as far as can be in the other side's places."""
    if isinstance(side, NpmPackages):
        return side
    nodes, like = side.nodes, other.packages if isinstance(other, NpmPackages) else {}
    there = {split_path(path)[1] for path in like}

    def targets(edges: Mapping[str, Edge]) -> dict[str, str]:
        # An installed side has only this platform's optional packages.
        skipped = "optionalDependencies" * (other.label == LABEL)
        return {name: edge.target for name, edge in edges.items() if name in there or edge.section != skipped}

    own = {folder: targets(edges) for folder, edges in side.own.items()}
    tree = lay_out(own, lambda node: targets(nodes[node].edges), lambda node: nodes[node].package, like)
    links = {path: package for path, package in like.items() if package.link} or {
        f"{MODULES}/{manifest['name']}": NpmPackage(manifest["name"], "0.0.0", link=folder, ranges={})
        for folder, manifest in side.manifests.items()
        if folder and NAME.fullmatch(str(manifest.get("name", "")))
    }
    direct = frozenset(filter(None, (find(tree, folder, name) for folder in own for name in own[folder])))
    if strange := next((path for path in tree if not is_package_path(path)), None):
        raise InputError(f"{side.label}: {strange!r} cannot be the folder of a package.")
    return NpmPackages(side.label, side.root, links | tree, direct)
