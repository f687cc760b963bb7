"""The packages that really lie in a project's `node_modules`."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from whybreak.model.npm import MODULES, NAME, UNKNOWN_ORIGIN, VERSION, NpmPackage, NpmPackages, find, split_path
from whybreak.sources.npm.layout import lay_out
from whybreak.sources.npm.manifest import (
    Manifest,
    asked_for,
    bundled_by,
    manifest_in,
    package_of,
    relative,
    version_of,
    workspaces_of,
)
from whybreak.sources.npm.package_lock import origins_in

LABEL = "the installed packages"
_ADDRESS = re.compile(r"(?!npm:|patch:|catalog:|jsr:).*[:/]")


def npm_packages(root: Path, project: Path) -> NpmPackages | None:
    """Every copy below the folder of a `package.json` and its workspaces, or None if it has no `node_modules`.

    A link to a folder of the project has `link`. Copies that came inside another's archive are part of that one.
    pnpm's web of links is given as nested folders in which each package finds the same versions.
    """
    if not (root / MODULES).is_dir():
        return None
    found = _Reading(root.resolve(), project.resolve())
    packages = found.linked() if (root / MODULES / ".pnpm").is_dir() else found.nested()
    own = {folder: asked_for(found.manifest(folder)) for folder in found.own}
    for folder, ranges in (own | {path: package.ranges or {} for path, package in packages.items()}).items():
        # Only npm records where a package came from. A stranger may own the same name in the registry.
        for path in filter(None, (find(packages, folder, n) for n, wanted in ranges.items() if _ADDRESS.match(wanted))):
            if not (packages[path].origin or packages[path].link):
                packages[path] = replace(packages[path], origin=UNKNOWN_ORIGIN)
    asked = (find(packages, folder, name) for folder in own for name in own[folder])
    return NpmPackages(LABEL, relative(root, project), packages, frozenset(filter(None, asked)))


def own_folders(root: Path) -> list[str]:
    """The root, as the empty path, and its workspaces."""
    return ["", *workspaces_of(manifest_in(root), root, _pnpm_workspaces(root))]


def names_in(modules: Path | str) -> Iterator[str]:
    """The packages in one `node_modules`."""
    for name in _listed(modules):
        names = [f"{name}/{inner}" for inner in _listed(f"{modules}/{name}")] if name[0] == "@" else [name]
        yield from filter(NAME.fullmatch, names)


def _listed(folder: Path | str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


class _Reading:
    """Folders are named by their paths from the root."""

    def __init__(self, root: Path, project: Path) -> None:
        self._root, self._project = root, project
        self.manifest = cache(self._manifest)
        self._package = cache(self._read)
        self._origins = origins_in(root)
        self.own = own_folders(root)

    def _manifest(self, folder: str) -> Manifest:
        return manifest_in(f"{self._root}/{folder}")

    def _read(self, path: str) -> NpmPackage:
        manifest, name, folder = self.manifest(path), split_path(path)[1], f"{self._root}/{path}"
        name, version = str(manifest.get("name") or name), version_of(manifest) or "0.0.0"
        real = Path(folder).resolve() if os.path.islink(folder) else None
        if real and real.is_relative_to(self._project) and MODULES not in real.relative_to(self._project).parts:
            return NpmPackage(name, version, link=relative(real, self._root), ranges={})
        published = NAME.fullmatch(name) and VERSION.fullmatch(version)
        return package_of(manifest, name, version, origin=self._origins.get(path) if published else UNKNOWN_ORIGIN)

    def _inside(self, modules: str) -> dict[str, str]:
        paths = {name: f"{modules}/{name}".lstrip("/") for name in names_in(f"{self._root}/{modules}")}
        return {name: path for name, path in paths.items() if self.manifest(path)}

    def nested(self) -> dict[str, NpmPackage]:
        packages: dict[str, NpmPackage] = {}
        holders = [*self.own]
        for holder in holders:
            for path in self._inside(f"{holder}/{MODULES}").values():
                package = packages[path] = self._package(path)
                if not os.path.islink(f"{self._root}/{path}"):
                    holders.append(path)
                elif package.link and not package.link.startswith(".") and package.link not in holders:
                    holders.append(package.link)
        for path in list(packages):
            bundled = [(path, name) for name in bundled_by(self.manifest(path))]
            for folder, name in bundled:
                if (inner := find(packages, folder, name)) and inner.startswith(f"{path}/"):
                    bundled += [(inner, other) for other in packages.pop(inner).ranges or ()]
        return packages

    def linked(self) -> dict[str, NpmPackage]:
        @cache
        def targets(modules: str) -> dict[str, str]:
            return {
                name: path if self._package(path).link else relative(os.path.realpath(self._root / path), self._root)
                for name, path in self._inside(modules).items()
            }

        def edges(node: str) -> dict[str, str]:
            beside = {} if self._package(node).link else targets(f"{split_path(node)[0]}/{MODULES}")
            return {name: other for name, other in beside.items() if other != node}

        own = {folder: targets(f"{folder}/{MODULES}") for folder in self.own}
        return lay_out(own, edges, self._package, {})


def _pnpm_workspaces(root: Path) -> tuple[str, ...]:
    if not (file := root / "pnpm-workspace.yaml").is_file():
        return ()
    import yaml

    try:
        return tuple(map(str, yaml.safe_load(file.read_bytes())["packages"]))
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return ()
