"""Write a mix as the lock file and manifests that its package manager installs."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from whybreak.factors.npm.moves import Mix, Move
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Edge, Graph
from whybreak.sources.npm.lock_text import yaml_of
from whybreak.sources.npm.manifest import SECTIONS, table
from whybreak.sources.npm.pnpm import WORKSPACE, base_of, importers_of
from whybreak.sources.npm.yarn import descriptor_of, split_descriptor

Pins = Mapping[Move, str]
"""Moves that stop at another release than their bad one, which the package manager must then resolve."""
_ALREADY_LOCKED = (
    "overrides",
    "packageExtensions",
    "packageExtensionsChecksum",
    "pnpmfileChecksum",
    "catalogs",
    "catalog",
)


def exactly(name: str, package: NpmPackage, version: str | None = None) -> str:
    return f"{'' if package.name == name else f'npm:{package.name}@'}{version or package.version}"


def _pinned(name: str, edge: Edge, mix: Mix, pins: Pins) -> str | None:
    package = mix.nodes[edge.target].package
    return next(
        (exactly(name, package, v) for move, v in pins.items() if (move.name, move.bad) == (name, package)), None
    )


def _pinned_below(mix: Mix, pins: Pins) -> Iterator[tuple[NpmPackage, str, str]]:
    """Each package that asks for a pinned one, with the name and the pin."""
    for node in mix.nodes.values() if pins else ():
        for name, edge in node.edges.items():
            if name not in node.package.peers and (pin := _pinned(name, edge, mix, pins)):
                yield node.package, name, pin


def _json_files(manifests: Mapping[str, Any]) -> dict[str, bytes]:
    return {f"{f}/package.json".lstrip("/"): json.dumps(m, indent=2).encode() + b"\n" for f, m in manifests.items()}


def for_yarn(good: Graph, bad: Graph, mix: Mix, moved: set[str], pins: Pins) -> dict[str, bytes]:
    """`moved` are the names of the chosen moves, whose `resolutions` move too."""
    berry = bad.manager == "berry"
    locked = {edge.slot: edge.target for node in mix.nodes.values() for edge in node.edges.values()}
    manifests = {}
    for folder, original in {**good.manifests, **bad.manifests}.items():
        managed = {*good.own.get(folder, ()), *bad.own.get(folder, ())}
        sections = {s: {n: w for n, w in table(original, s).items() if n not in managed} for s in SECTIONS}
        for name, edge in mix.own.get(folder, {}).items():
            wanted = _pinned(name, edge, mix, pins)
            if not wanted:
                wanted = edge.wanted or "*"
                if locked.setdefault(descriptor_of(name, wanted, berry), edge.target) != edge.target:
                    wanted = exactly(name, mix.nodes[edge.target].package)  # another asks for that range, and moved
                    locked[descriptor_of(name, wanted, berry)] = edge.target
            sections[edge.section][name] = wanted
        manifests[folder] = {**original, **sections}
    resolutions = {
        pattern: wanted
        for side in (good, bad)
        for pattern, wanted in table(side.manifests[""], "resolutions").items()
        if any(_is_about(pattern, name) for name in moved) == (side is bad)
        if not any(_is_about(pattern, move.name) for move in pins)
    }
    for asker, name, pin in _pinned_below(mix, pins):
        resolutions[f"{asker.name}@npm:{asker.version}/{name}" if berry else f"**/{asker.name}/{name}"] = pin
    manifests[""]["resolutions"] = resolutions
    spare = {key: target for target, node in mix.nodes.items() for key in node.keys}
    entries = {key: mix.nodes[target].entry for key, target in sorted((spare | locked).items())}
    if berry:
        text = json.dumps({"__metadata": bad.lock["__metadata"], **entries}, indent=2)
    else:
        pinned = {move.name for move in pins}
        kept = {key: entry for key, entry in entries.items() if split_descriptor(key)[0] not in pinned or key in locked}
        text = "# yarn lockfile v1\n\n" + "".join(_classic(kept, ""))
    return {**_json_files(manifests), "yarn.lock": text.encode()}


def _is_about(pattern: str, name: str) -> bool:
    return f"/{pattern}".endswith(f"/{name}") or f"/{name}@" in f"/{pattern}"


def _classic(entries: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in entries.items():
        if isinstance(value, dict):
            yield f"{indent}{json.dumps(key)}:\n"
            yield from _classic(value, indent + "  ")
        else:
            yield f"{indent}{json.dumps(key)} {json.dumps(value)}\n"


def for_pnpm(good: Graph, bad: Graph, mix: Mix, moved: set[str], pins: Pins) -> dict[str, bytes]:
    """Overrides and catalogs have had their say in the entries, so an exact install is given none."""
    keys: dict[str, str] = {}
    taken: set[str] = set()
    for target, node in mix.nodes.items():
        keys[target] = node.keys[0] + "(other)" * (node.keys[0] in taken)
        taken.add(keys[target])

    def reference(name: str, edge: Edge) -> str:
        key = keys[edge.target]
        return key.lstrip("/").removeprefix(f"{name}@") if key.lstrip("/").startswith(f"{name}@") else key

    entries = {}
    for target, node in mix.nodes.items():
        links = {
            s: {n: r for n, r in table(node.entry, s).items() if str(r).startswith("link:")} for s in SECTIONS[::2]
        }
        for name, edge in node.edges.items():
            links[edge.section][name] = reference(name, edge)
        entries[keys[target]] = {**node.entry, **links}
    importers: dict[str, Any] = {}
    manifests = {}
    for place, original in {**importers_of(good.lock), **importers_of(bad.lock)}.items():
        folder = "" if place == "." else place
        importer = {
            s: {n: a for n, a in table(original, s).items() if str(a["version"]).startswith("link:")} for s in SECTIONS
        }
        sections = {s: {name: asked["specifier"] for name, asked in importer[s].items()} for s in SECTIONS}
        for name, edge in mix.own[folder].items():
            package = mix.nodes[edge.target].package
            wanted = edge.wanted if package.origin else exactly(name, package)
            importer[edge.section][name] = {"specifier": wanted, "version": reference(name, edge)}
            sections[edge.section][name] = _pinned(name, edge, mix, pins) or wanted
        importers[place] = {**original, **importer}
        manifest = bad.manifests.get(folder) or good.manifests.get(folder) or {}
        manifests[folder] = {key: value for key, value in manifest.items() if key != "peerDependencies"} | sections
    lock = {key: value for key, value in bad.lock.items() if key not in (*_ALREADY_LOCKED, *SECTIONS)}
    lock |= {"importers": importers, "packages": entries}
    if bad.lock["lockfileVersion"].startswith("9"):
        packages = table(good.lock, "packages") | table(bad.lock, "packages")
        lock |= {"snapshots": entries, "packages": {base_of(key): packages.get(base_of(key)) for key in entries}}
    if patches := table(good.lock, "patchedDependencies") | table(bad.lock, "patchedDependencies"):
        lock["patchedDependencies"] = patches
    settings = _pnpm_settings(good, bad, mix, pins)
    manifests[""] |= {"pnpm": settings, "resolutions": {}}
    workspace = {**settings, "packages": [place for place in importers if place != "."] or ["."]}
    written = {"pnpm-lock.yaml": lock, WORKSPACE: workspace}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    dumped = {name: yaml.dump(data, Dumper=dumper, sort_keys=False).encode() for name, data in written.items()}
    return {**good.files, **bad.files, **_json_files(manifests), **dumped}


def _pnpm_settings(good: Graph, bad: Graph, mix: Mix, pins: Pins) -> dict[str, Any]:
    """Older versions read them from `package.json`, and newer ones from the workspace file."""
    before, settings = (
        table(side.manifests[""], "pnpm") | yaml_of(side.files.get(WORKSPACE, b"").decode("utf-8-sig"), WORKSPACE)
        for side in (good, bad)
    )
    if patches := table(before, "patchedDependencies") | table(settings, "patchedDependencies"):
        settings |= {"patchedDependencies": patches, "allowUnusedPatches": True}
    settings |= {"enableGlobalVirtualStore": False, "virtualStoreDir": "node_modules/.pnpm"}
    if not pins:
        return {key: value for key, value in settings.items() if key not in _ALREADY_LOCKED}
    kept = {p: w for p, w in table(bad.lock, "overrides").items() if not any(_is_about(p, move.name) for move in pins)}
    return settings | {"overrides": kept | {f"{asker}>{name}": pin for asker, name, pin in _pinned_below(mix, pins)}}
