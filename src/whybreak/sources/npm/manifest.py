"""`package.json`, and the entries of lock files that have its shape."""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from whybreak.errors import InputError
from whybreak.model.npm import MODULES, NpmPackage
from whybreak.sources.document import Document

Manifest = Mapping[str, Any]
SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
"""Where a project asks for packages."""


def json_of(document: Document) -> dict[str, Any]:
    try:
        value = json.loads(document.data)
    except json.JSONDecodeError as error:
        conflict = "\n<<<<<<< " in error.doc
        cause = "it has an unresolved merge conflict" if conflict else f"it is not JSON ({error.msg})"
        raise InputError(f"{document.label}, line {error.lineno}: {cause}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{document.label} is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InputError(f"{document.label} should hold a JSON object.")
    return value


def manifest_in(folder: Path | str) -> dict[str, Any]:
    """Empty if the folder has none that can be read."""
    try:
        with open(f"{folder}/package.json", "rb") as file:
            value = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def table(manifest: Manifest, key: str) -> dict[str, Any]:
    """Old packages have lists and nulls where a table belongs, and npm lets them."""
    return value if isinstance(value := manifest.get(key), dict) else {}


def words(value: object) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value)) if isinstance(value, list) else ()


def version_of(manifest: Manifest) -> str:
    """As the registry has it."""
    return str(manifest.get("version") or "").strip().lstrip("v=").partition("+")[0]


def asked_for(manifest: Manifest) -> dict[str, str]:
    """The ranges that one of the project's own manifests asks for."""
    return {name: str(wanted) for section in SECTIONS for name, wanted in table(manifest, section).items()}


def bundled_by(manifest: Manifest) -> tuple[str, ...]:
    listed = manifest.get("bundleDependencies", manifest.get("bundledDependencies"))
    return tuple(table(manifest, "dependencies")) if listed is True else words(listed)


def package_of(manifest: Manifest, name: str, version: str, **more: Any) -> NpmPackage:
    """A package with what its manifest says of its dependencies and platforms."""
    peers, needed, optional = (table(manifest, key) for key in ("peerDependencies", *SECTIONS[::2]))
    marks, bundled = table(manifest, "peerDependenciesMeta"), bundled_by(manifest)
    return NpmPackage(
        name,
        version,
        ranges={other: str(wanted) for other, wanted in (peers | needed | optional).items() if other not in bundled},
        peers=frozenset(peers.keys() - needed.keys()),
        spare=frozenset([*optional, *(peer for peer in marks if table(marks, peer).get("optional"))]),
        platforms={aspect: listed for aspect in ("os", "cpu", "libc") if (listed := words(manifest.get(aspect)))},
        **more,
    )


def workspaces_of(manifest: Manifest, root: Path, more: tuple[str, ...] = ()) -> Iterator[str]:
    """The folders below `root` that its `workspaces`, or further patterns, match."""
    listed = manifest.get("workspaces")
    found: set[Path] = set()
    for pattern in (*words(listed.get("packages") if isinstance(listed, dict) else listed), *more):
        if not os.path.isabs(glob := pattern.lstrip("!").rstrip("/") or "."):
            matched = {path.parent for path in root.glob(f"{glob}/package.json")}
            found = found - matched if pattern.startswith("!") else found | matched
    for folder in sorted(found - {root}):
        if not {MODULES, ".."} & {*folder.relative_to(root).parts}:
            yield folder.relative_to(root).as_posix()


def relative(path: Path | str, start: Path | str) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def programs_of(manifest: Manifest, folder: Path) -> dict[str, str]:
    """A package's `bin`. As in npm, neither a program's name nor its file can lead out of a folder."""
    stated, within = manifest.get("bin"), table(manifest, "directories").get("bin")
    listed = {str(manifest.get("name")): stated} if isinstance(stated, str) else table(manifest, "bin")
    if isinstance(stated, list):
        listed = {file: file for file in words(stated)}
    elif not stated and isinstance(within, str):
        listed = {file.name: relative(file, folder) for file in (folder / _inside(within)).rglob("[!.]*")}
    programs = ((_inside(name).rpartition("/")[2], _inside(str(file))) for name, file in listed.items())
    return {name: file for name, file in programs if name and file}


def _inside(path: str) -> str:
    return posixpath.normpath("/" + re.sub(r"[\\:\0]", "/", path)).lstrip("/")


def own_manifests(document: Document, manifest: Manifest, more: tuple[str, ...] = ()) -> dict[str, Manifest]:
    """The root's manifest and those of its workspaces, by folder, at a document's revision."""
    assert document.path
    found = {
        folder: document.sibling(f"{folder}/package.json")
        for folder in workspaces_of(manifest, document.path.parent, more)
    }
    return {"": manifest} | {folder: json_of(one) for folder, one in found.items() if one}
