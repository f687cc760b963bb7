"""`poetry.lock`. From version 2.1 each package has its marker; before that, only the edges do."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from packaging.requirements import Requirement
from packaging.version import Version

from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements
from whybreak.sources.document import Document
from whybreak.sources.pypi import pyproject
from whybreak.sources.pypi.reading import both, either, home_of, index_of, package_at, reached, toml_of, vcs_url

_ABOUT_AN_EXTRA = re.compile(r"""extra *[=!]= *["'][^"']*["']""")


def read(document: Document) -> PythonRequirements:
    lock = toml_of(document)
    packages: list[dict[str, Any]] = lock["package"]
    manifest = document.sibling("pyproject.toml") or pyproject.in_folder(home_of(document), document)
    stated = pyproject.read(manifest) if manifest else PythonRequirements(document.label)
    extras = {extra: tuple(map(normalised, names)) for extra, names in lock.get("extras", {}).items()}
    derived = {} if all("groups" in package for package in packages) else _derived(packages, stated, extras)
    counts: defaultdict[str, int] = defaultdict(int)
    for package in packages:
        counts[normalised(package["name"])] += 1
    pins = [pin for pin in stated.pins if pin.package.local is not None and pin.name not in counts]
    for package in sorted(packages, key=lambda package: Version(package["version"]), reverse=True):
        name = normalised(package["name"])
        marker = package.get("markers", derived.get(name, ""))
        if isinstance(marker, dict):
            marker = either(marker.get(group, "") for group in package["groups"])
        if derived and counts[name] > 1:
            marker = both(marker, pyproject.python_marker(package.get("python-versions", "*")))
        files = package.get("files") or lock.get("metadata", {}).get("files", {}).get(package["name"], ())
        pins.append(Pin(name, _package(package, tuple(file["hash"] for file in files), document), marker))
    return PythonRequirements(document.label, tuple(pins), extras=extras)


def _derived(
    packages: list[dict[str, Any]], stated: PythonRequirements, extras: dict[str, tuple[str, ...]]
) -> dict[str, str]:
    edges: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for package in packages:
        edges[normalised(package["name"])] += _edges(package.get("dependencies", {}))
    roots = [(normalised(wanted.name), str(wanted.marker or "")) for wanted in map(Requirement, stated.loose)]
    roots += [(name, f"extra == {extra!r}") for extra, names in extras.items() for name in names]
    needed = {name for name, _ in roots} | {name for targets in edges.values() for name, _ in targets}
    return reached([*roots, *((name, "") for name in edges if name not in needed)], edges)


def _edges(dependencies: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """An edge that one of a package's own extras asks for is locked only if that extra is wanted."""
    for name, wanted in dependencies.items():
        for one in wanted if isinstance(wanted, list) else [wanted]:
            marker = one.get("markers", "") if isinstance(one, dict) else ""
            yield normalised(name), _ABOUT_AN_EXTRA.sub("os_name != ''", marker)


def _package(entry: dict[str, Any], hashes: tuple[str, ...], document: Document) -> PythonPackage:
    source, version = entry.get("source", {}), entry["version"]
    match source.get("type"):
        case "git":
            revision = source.get("resolved_reference") or source.get("reference")
            return PythonPackage(version, vcs_url("git", source["url"], revision, source.get("subdirectory")))
        case "url":
            return PythonPackage(version, source["url"], hashes=hashes)
        case "directory" | "file":
            return package_at(source["url"], version, document)
    return PythonPackage(version, index=index_of(source.get("url")), hashes=hashes)
