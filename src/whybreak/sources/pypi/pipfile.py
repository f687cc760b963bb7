"""`Pipfile.lock`, with all its categories, and for a date the `Pipfile` itself."""

import json
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from whybreak.errors import InputError
from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements, Registries
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import both, index_of, package_at, text_of, toml_of, vcs_url
from whybreak.sources.pypi.requirements import expanded

_SYSTEMS = ("git", "hg", "svn", "bzr")
_MARKERS = ("os_name", "sys_platform", "platform_system", "platform_machine", "python_version")


def read(document: Document) -> PythonRequirements:
    if document.name == "Pipfile":
        return _asked(document)
    try:
        lock = json.loads(text_of(document))
    except json.JSONDecodeError as error:
        raise InputError(f"{document.label}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    indexes = {source.get("name"): index_of(expanded(source["url"])) for source in lock.pop("_meta").get("sources", ())}
    pins = (
        Pin(normalised(name), _package(entry, indexes, document), entry.get("markers", ""))
        for category in sorted(lock, key=lambda category: category != "default")
        for name, entry in lock[category].items()
    )
    # Pipenv has at times left setuptools and pip out of its locks.
    return PythonRequirements(document.label, tuple(pins), complete=False)


def _asked(document: Document) -> PythonRequirements:
    table, pins, loose = toml_of(document), [], []
    for category in table.keys() - {"source", "requires", "scripts", "pipenv"}:
        for name, wanted in table[category].items():
            entry = {"version": wanted} if isinstance(wanted, str) else wanted
            if entry.keys() & {*_SYSTEMS, "path", "file"}:
                pins.append(Pin(normalised(name), _package(entry, {}, document)))
            else:
                marker = both(entry.get("markers", ""), *(f"{key} {entry[key]}" for key in _MARKERS if key in entry))
                versions = entry.get("version", "*").removeprefix("*")
                line = f"{name}[{','.join(entry.get('extras', ()))}]{versions}" + f"; {marker}" * bool(marker)
                try:
                    loose.append(str(Requirement(line)))
                except InvalidRequirement:
                    raise InputError(f"{document.label}: the version or marker of {name} is not valid.") from None
    indexes = filter(None, (index_of(expanded(source["url"])) for source in table.get("source", ())))
    registries = Registries(extra_indexes=tuple(indexes))
    return PythonRequirements(document.label, tuple(pins), tuple(sorted(loose)), complete=False, registries=registries)


def _package(entry: dict[str, Any], indexes: dict[str, str | None], document: Document) -> PythonPackage:
    version = entry.get("version", "").lstrip("=")
    if kind := next((kind for kind in _SYSTEMS if kind in entry), None):
        return PythonPackage(version, vcs_url(kind, expanded(entry[kind]), entry.get("ref"), entry.get("subdirectory")))
    if place := entry.get("path") or entry.get("file"):
        return PythonPackage(version, place) if "://" in place else package_at(place, version, document)
    index = indexes.get(entry["index"]) if "index" in entry else next(iter(indexes.values()), None)
    return PythonPackage(entry["version"].lstrip("="), index=index, hashes=tuple(entry.get("hashes", ())))
