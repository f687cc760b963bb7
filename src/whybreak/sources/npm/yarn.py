"""`yarn.lock`: version 1's own syntax, and the YAML of later versions."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from whybreak.errors import InputError
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Edge, Graph, Node
from whybreak.sources.document import Document
from whybreak.sources.npm.lock_text import manifest_beside, text_of, yaml_of
from whybreak.sources.npm.manifest import SECTIONS, own_manifests, package_of, relative, table
from whybreak.sources.npm.package_lock import origin_of

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s,"]+')
_LOCAL = ("workspace:", "link:", "portal:")


def read(document: Document) -> Graph:
    assert document.path
    text = text_of(document)
    berry = bool(re.search(r'^"?__metadata"?:', text, re.MULTILINE))
    lock = yaml_of(text, document.label, typed=False) if berry else _classic(text, document.label)
    index = _Index(lock, berry, document.label)
    manifests = own_manifests(document, manifest_beside(document))
    local = {manifest.get("name") for folder, manifest in manifests.items() if folder}
    own = {}
    for folder, manifest in manifests.items():
        # Later versions repeat each manifest's requests, which then stay right if the lock file is kept alone.
        stated = index.workspaces.get(folder or ".")
        asked = {name: (section, wanted) for section in SECTIONS for name, wanted in table(manifest, section).items()}
        if stated is not None:
            asked = {name: (asked.get(name, SECTIONS)[0], wanted) for name, wanted in stated.items()}
        edges = {
            name: index.edge(name, str(wanted), section, name in local) for name, (section, wanted) in asked.items()
        }
        own[folder] = {
            name: replace(edge, slot=f"{folder}/package.json {name}") for name, edge in edges.items() if edge
        }
    root = relative(document.path.parent, document.project)
    return Graph(
        document.label, root, "berry" if berry else "yarn", index.nodes(local, document.label), own, manifests, lock
    )


def split_descriptor(descriptor: str) -> tuple[str, str]:
    name, _, wanted = descriptor[1:].partition("@")
    return descriptor[:1] + name, wanted


def descriptor_of(name: str, wanted: str, berry: bool) -> str:
    return f"{name}@{'npm:' * (berry and not re.search('[:/]', wanted))}{wanted}"


class _Index:
    def __init__(self, lock: Mapping[str, Any], berry: bool, label: str) -> None:
        self._berry = berry
        self._entries: dict[str, tuple[NpmPackage, Mapping[str, Any]]] = {}
        self._ids: dict[str, str] = {}
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._asked: set[str] = set()
        self.workspaces: dict[str, Mapping[str, str]] = {}
        for key, entry in lock.items():
            if key == "__metadata":
                continue
            if not isinstance(entry, dict) or not isinstance(entry.get("version"), str):
                raise InputError(f"{label}: the entry for {key} has no version.")
            reference = split_descriptor(str(entry.get("resolution", key)))[1]
            if reference.startswith("workspace:"):
                self.workspaces[reference.removeprefix("workspace:")] = table(entry, "dependencies")
            if reference.startswith(_LOCAL) or re.search(r"[#~!]builtin<", reference):
                continue  # Yarn makes these anew from the rest
            self._asked.update(descriptor_of(*item, berry) for item in table(entry, "dependencies").items())
            for descriptor in key.split(", "):
                package = self._package(descriptor, entry)
                node = self._ids[descriptor] = f"{package} {package.origin or ''}".strip()
                self._entries[node] = package, entry
                self._by_name[split_descriptor(descriptor)[0]].append(descriptor)

    def _package(self, descriptor: str, entry: Mapping[str, Any]) -> NpmPackage:
        version = entry["version"]
        name, wanted = split_descriptor(str(entry.get("resolution", descriptor)))
        if self._berry:
            spare = [other for other, marks in table(entry, "dependenciesMeta").items() if "optional" in marks]
            optional = {other: wanted for other, wanted in table(entry, "dependencies").items() if other in spare}
            conditions = dict(re.findall(r"(os|cpu|libc)=(\w+)(?: &|$)", str(entry.get("conditions", ""))))
            manifest = {**entry, **conditions, "optionalDependencies": optional}
            return package_of(manifest, name, version, origin=None if wanted.startswith("npm:") else wanted)
        resolved = str(entry.get("resolved") or (wanted if wanted.startswith("file:") else ""))
        origin = origin_of(resolved, version)
        name = split_descriptor(wanted[4:])[0] if wanted.startswith("npm:") else name
        # Yarn's own default registry stands for whichever the user has configured.
        address = None if origin or re.match(r"https?://[^/]*\byarnpkg\b", resolved) else resolved.partition("#")[0]
        return NpmPackage(name, version, origin=origin, resolved=address or None, integrity=entry.get("integrity"))

    def edge(self, name: str, wanted: str, section: str, local: bool = False) -> Edge | None:
        """A request that the lock file lacks was replaced by `resolutions`, or is from another side's manifest."""
        slot = descriptor_of(name, wanted, self._berry)
        if slot in self._ids:
            return Edge(slot, self._ids[slot], wanted, section)
        if local or wanted.startswith(_LOCAL) or not (others := self._by_name.get(name)):
            return None
        patched = (other for other in others if "@patch:" in other)
        found = next(patched, None) or next((other for other in others if other not in self._asked), others[-1])
        return Edge(slot, self._ids[found], split_descriptor(found)[1], section)

    def nodes(self, local: Collection[object], label: str) -> dict[str, Node]:
        keys = defaultdict(list)
        for descriptor, node in self._ids.items():
            keys[node].append(descriptor)
        nodes = {}
        for node, (package, entry) in self._entries.items():
            edges = {}
            for section, name, wanted in ((s, n, str(w)) for s in SECTIONS[::2] for n, w in table(entry, s).items()):
                if edge := self.edge(name, wanted, SECTIONS[2] if name in package.spare else section):
                    edges[name] = edge
                elif not (self._berry or name in local or wanted.startswith(_LOCAL)):
                    raise InputError(f"{label}: {package} needs {name}@{wanted}, which has no entry. Is it cut short?")
            nodes[node] = Node(package, edges, tuple(keys[node]), entry)
        return nodes


def _classic(text: str, label: str) -> dict[str, Any]:
    """Lines of `key value`, or of `key, key:` above lines that are indented further."""
    lock: dict[str, Any] = {}
    open_tables: list[tuple[int, dict[str, Any]]] = [(-1, lock)]
    for number, line in enumerate(text.split("\n"), 1):
        if not (content := line.strip()) or content.startswith("#"):
            continue
        depth = len(line) - len(line.lstrip())
        while open_tables[-1][0] >= depth:
            open_tables.pop()
        try:
            found = [json.loads(word) if word[0] == '"' else word for word in _WORD.findall(content.removesuffix(":"))]
        except ValueError:
            found = []
        if content.endswith(":") and found:
            open_tables.append((depth, open_tables[-1][1].setdefault(", ".join(found), {})))
        elif len(found) == 2 and len(open_tables) > 1 and content.count('"') % 2 == 0:
            open_tables[-1][1][found[0]] = found[1]
        else:
            raise InputError(f"{label}, line {number}: this is not how yarn.lock is written.")
        if not isinstance(open_tables[-1][1], dict):
            raise InputError(f"{label}, line {number}: {found[0]} is given twice.")
    return lock
