"""`package-lock.json` and `npm-shrinkwrap.json`, versions 1 to 3."""

import json
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from whybreak.errors import InputError
from whybreak.model.npm import (
    MODULES,
    VERSION,
    NpmPackage,
    NpmPackages,
    Tree,
    find,
    is_nested,
    is_package_path,
    split_path,
)
from whybreak.sources.npm.manifest import Manifest, asked_for, package_of, table, version_of

NEWEST = 3
ARCHIVES = (".tgz", ".tar.gz", ".tar")


def packages_in(lock: Manifest, manifest: Manifest, label: str, root: str) -> NpmPackages:
    """`manifest` is the `package.json` beside it, which version 1 does not repeat."""
    version = lock.get("lockfileVersion", 1)
    if version not in range(1, NEWEST + 1):
        raise InputError(f"{label} has lockfileVersion {version!r}. Versions 1 to {NEWEST} can be read.")
    if version > 1 and not isinstance(lock.get("packages"), dict):
        raise InputError(f'{label} has lockfileVersion {version}, but no table of "packages".')
    entries = table(lock, "packages") or {"": manifest, **dict(_from_version_1(lock, ""))}
    packages = {}
    for path, entry in entries.items():
        if not isinstance(entry, dict):
            raise InputError(f"{label}: the entry for {path!r} should be a JSON object.")
        if not is_nested(path) or path.startswith("../") or _comes_bundled(path, entries):
            continue
        if not is_package_path(path):
            raise InputError(f"{label}: {path!r} cannot be the folder of a package.")
        packages[path] = _package(path, entry, entries, label)
    own = (folder for folder in entries if not is_nested(folder))
    asked = (find(packages, folder, name) for folder in own for name in asked_for(entries[folder]))
    return NpmPackages(label, root, packages, frozenset(filter(None, asked)) or None)


def _comes_bundled(path: str, entries: Manifest) -> bool:
    """What the project itself bundles is marked too, but has no archive to come in."""
    holder = path
    while is_nested(holder) and table(entries, holder).get("inBundle"):
        holder = split_path(holder)[0]
    return holder != path and is_nested(holder)


def _package(path: str, entry: Manifest, entries: Manifest, label: str) -> NpmPackage:
    name, resolved = str(entry.get("name") or split_path(path)[1]), str(entry.get("resolved") or "")
    if entry.get("link"):
        target = table(entries, resolved)
        name, version = str(target.get("name", name)), str(target.get("version", "0.0.0"))
        return NpmPackage(name, version, link=posixpath.normpath(resolved), ranges={})
    version = version_of(entry) or "0.0.0" * bool(resolved)
    origin = origin_of(resolved, version)
    if not origin and not VERSION.fullmatch(version):
        raise InputError(f"{label}: {path} has the version {version!r}, which is not one like 1.2.3.")
    return package_of(
        entry,
        name,
        version,
        origin=origin,
        resolved=None if origin else resolved or None,
        integrity=str(entry.get("integrity") or "") or None,
        optional=bool(entry.get("optional")),
    )


def origin_of(resolved: str, version: str) -> str | None:
    """The address itself, unless it is of a release in a registry. Which registry makes no difference."""
    address = unquote(resolved.partition("#")[0].partition("?")[0])
    usual = "/-/" in address and address.endswith(f"{version}.tgz")
    at_github = "/download/@" in address and f"/{version}/" in address
    return None if not resolved or (address.startswith("http") and (usual or at_github)) else resolved


def locked_in(file: Path) -> Tree:
    """The packages of a lock file that the user did not name, and that may be missing or damaged."""
    try:
        return packages_in(json.loads(file.read_bytes()), {}, "", "").packages
    except (OSError, ValueError, AttributeError, InputError):
        return {}


def origins_in(root: Path) -> dict[str, str]:
    """By path, where the packages that npm installed came from, if not from a registry."""
    installed = locked_in(root / MODULES / ".package-lock.json")
    return {path: package.origin for path, package in installed.items() if package.origin}


def _from_version_1(holder: Manifest, folder: str) -> Iterator[tuple[str, Any]]:
    """The entries as later versions write them. Here `version` also holds aliases, addresses and links."""
    for name, old in table(holder, "dependencies").items():
        path = posixpath.join(folder, MODULES, name)
        if not isinstance(old, dict):
            yield path, old
            continue
        entry = {**old, "dependencies": table(old, "requires"), "inBundle": old.get("bundled")}
        stated = str(old.get("version", ""))
        if stated.startswith("npm:"):
            entry["name"], _, entry["version"] = stated.removeprefix("npm:").rpartition("@")
        elif stated.startswith("file:") and not stated.endswith(ARCHIVES):
            entry |= {"link": True, "resolved": stated.removeprefix("file:")}
        elif ":" in stated:
            entry |= {"version": None, "resolved": stated}
        yield path, entry
        yield from _from_version_1(old, posixpath.normpath(entry["resolved"]) if entry.get("link") else path)
