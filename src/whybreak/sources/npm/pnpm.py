"""`pnpm-lock.yaml`, versions 6 (pnpm 8) and 9 (pnpm 9 and later)."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from whybreak.errors import InputError
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Edge, Graph, Node
from whybreak.sources.document import Document
from whybreak.sources.npm.lock_text import manifest_beside, text_of, yaml_of
from whybreak.sources.npm.manifest import SECTIONS, json_of, package_of, relative, table
from whybreak.sources.npm.package_lock import origin_of
from whybreak.sources.npm.yarn import split_descriptor

WORKSPACE = "pnpm-workspace.yaml"


def read(document: Document, content: Document | None = None) -> Graph:
    """`content` is read in place of the lock file itself, if it is given."""
    assert document.path
    lock = yaml_of(text_of(content or document), document.label)
    version = lock["lockfileVersion"] = str(lock.get("lockfileVersion"))
    if version.partition(".")[0] not in ("6", "9"):
        raise InputError(f"{document.label} has lockfileVersion {version}. Versions 6 and 9 (pnpm 8 on) can be read.")
    entries = table(lock, "snapshots" if version.startswith("9") else "packages")
    ids = _ids(entries)

    def edge(owner: str, name: str, reference: object, section: str, wanted: str | None = None) -> Edge | None:
        if str(reference).startswith("link:"):
            return None
        for key in (f"{name}@{reference}", f"/{name}@{reference}", str(reference)):
            if key in ids:
                return Edge(f"{owner} {name}", ids[key], wanted, section)
        raise InputError(f"{document.label}: {owner} needs {name} {reference}, which has no entry. Is it cut short?")

    nodes = {}
    for key, node in ids.items():
        entry = table(entries, key)
        edges = {
            name: found
            for section in SECTIONS[::2]
            for name, reference in table(entry, section).items()
            if (found := edge(node, name, reference, section))
        }
        facts = {**table(table(lock, "packages"), base_of(key)), **entry}
        nodes[node] = Node(_package(key, facts), edges, (key,), entry)
    own, manifests = {}, {"": manifest_beside(document)}
    for place, importer in importers_of(lock).items():
        folder = "" if place == "." else place
        own[folder] = {
            name: found
            for section in SECTIONS
            for name, asked in ((n, table(table(importer, section), n)) for n in table(importer, section))
            if (
                found := edge(f"{place}/package.json", name, asked.get("version"), section, str(asked.get("specifier")))
            )
        }
        if folder and (beside := document.sibling(f"{folder}/package.json")):
            manifests[folder] = json_of(beside)
    root = relative(document.path.parent, document.project)
    return Graph(document.label, root, "pnpm", nodes, own, manifests, lock, _settings(document, manifests[""]))


def importers_of(lock: Mapping[str, Any]) -> dict[str, Any]:
    """Version 6 has none for a project without workspaces."""
    listed = table(lock, "importers")
    return {str(place): table(listed, place) for place in listed} or {".": {s: table(lock, s) for s in SECTIONS}}


def base_of(key: str) -> str:
    """A key without the peers that this instance of the package got."""
    return key.partition("(")[0]


def _ids(entries: Mapping[str, Any]) -> dict[str, str]:
    """An id leaves peers out, so that a package stays itself when one of them moves."""
    seen: Counter[str] = Counter()
    ids = {}
    for key in sorted(map(str, entries)):
        base = base_of(key).lstrip("/")
        ids[key] = f"{base} #{seen[base]}" if seen[base] else base
        seen[base] += 1
    return ids


def _package(key: str, facts: Mapping[str, Any]) -> NpmPackage:
    name, reference = split_descriptor(base_of(key).lstrip("/"))
    name, version = (
        str(facts.get("name", name)),
        str(facts.get("version", reference if reference[:1].isdigit() else "0.0.0")),
    )
    resolution = table(facts, "resolution")
    address = str(resolution.get("tarball", ""))
    origin = None if reference == version and not origin_of(address, version) else reference or key
    known = {aspect: facts.get(aspect) for aspect in ("os", "cpu", "libc", "peerDependencies", "peerDependenciesMeta")}
    package = package_of(known, name, version, origin=origin, integrity=resolution.get("integrity"))
    return replace(package, ranges=None, resolved=None if origin else address or None, optional="optional" in facts)


def _settings(document: Document, manifest: Mapping[str, Any]) -> dict[str, bytes]:
    """The workspace file and the patches, which must be those that the lock file was made with."""
    files, settings = {}, dict(table(manifest, "pnpm"))
    if found := document.sibling(WORKSPACE) or (document.partner and document.partner.sibling(WORKSPACE)):
        files[WORKSPACE] = found.data
        settings |= yaml_of(text_of(found), found.label)
    patches = {str(name): document.sibling(str(name)) for name in table(settings, "patchedDependencies").values()}
    return files | {name: patch.data for name, patch in patches.items() if patch}
