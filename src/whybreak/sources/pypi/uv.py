"""`uv.lock`: a graph from the workspace's members, with markers on its edges."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, urlsplit

from whybreak.errors import InputError
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import both, index_of, package_at, reached, toml_of, vcs_url

Node = tuple[int, str]
"""A package's position in the file, and one of its extras or none."""


def read(document: Document) -> PythonRequirements:
    lock = toml_of(document)
    if lock["version"] != 1:
        raise InputError(f"{document.label} has version {lock['version']} of uv's format. Only 1 is known.")
    packages: list[dict[str, Any]] = lock.get("package", [])
    positions = defaultdict(list)
    for position, package in enumerate(packages):
        positions[package["name"]].append(position)

    def targets(dependencies: list[dict[str, Any]], condition: str = "") -> Iterator[tuple[Node, str]]:
        for wanted in dependencies:
            keys = [key for key in ("version", "source") if key in wanted]
            found = [p for p in positions[wanted["name"]] if all(packages[p].get(key) == wanted[key] for key in keys)]
            if not found:
                raise InputError(f"{document.label} depends on {wanted['name']}, and does not lock it. Run `uv lock`.")
            for extra in ("", *wanted.get("extra", ())):
                yield (found[0], extra), both(condition, wanted.get("marker", ""))

    edges: dict[Node, list[tuple[Node, str]]] = {}
    roots = list(targets(lock.get("manifest", {}).get("requirements", [])))
    extras: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    manifest = document.sibling("pyproject.toml")
    usual = toml_of(manifest).get("tool", {}).get("uv", {}).get("default-groups", ()) if manifest else ()
    members = lock.get("manifest", {}).get("members", ())
    for position, package in enumerate(packages):
        optional = package.get("optional-dependencies", {})
        for extra, dependencies in {"": package.get("dependencies", []), **optional}.items():
            edges[position, extra] = list(targets(dependencies))
        if package["name"] in members or "." in package["source"].values():
            roots.append(((position, ""), ""))
            for extra, dependencies in (*optional.items(), *package.get("dev-dependencies", {}).items()):
                always = extra not in optional and (usual == "all" or extra in usual)
                roots += targets(dependencies, "" if always else f"extra == {extra!r}")
                extras[extra] += tuple(wanted["name"] for wanted in dependencies if "marker" not in wanted)
    if not any("." in package["source"].values() for package in packages) and not members:
        roots = [((position, ""), "") for position in range(len(packages))]  # a workspace with no project in it
    pins = (
        Pin(packages[position]["name"], _package(packages[position], document), marker)
        for (position, extra), marker in sorted(reached(roots, edges).items())
        if not extra and "virtual" not in packages[position]["source"]
    )
    return PythonRequirements(document.label, tuple(pins), extras=dict(extras))


def _package(entry: dict[str, Any], document: Document) -> PythonPackage:
    source, version = entry["source"], entry.get("version", "")
    if "registry" in source:
        hashes = (file["hash"] for file in (entry.get("sdist", {}), *entry.get("wheels", ())) if "hash" in file)
        return PythonPackage(version, index=index_of(source["registry"]), hashes=tuple(hashes))
    if "git" in source:
        url = urlsplit(source["git"])
        [inner] = parse_qs(url.query).get("subdirectory", [""])
        return PythonPackage(version, vcs_url("git", url._replace(query="", fragment="").geturl(), url.fragment, inner))
    if "url" in source:
        inner = source.get("subdirectory")
        return PythonPackage(version, source["url"] + f"#subdirectory={inner}" * bool(inner))
    return package_at(source.get("editable") or source.get("directory") or source["path"], version, document)
