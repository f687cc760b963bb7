"""`Pipfile.lock`, with all its categories."""

import json
from typing import Any

from whybreak.errors import InputError
from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import index_of, package_at, text_of, vcs_url
from whybreak.sources.pypi.requirements import expanded


def read(document: Document) -> PythonRequirements:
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


def _package(entry: dict[str, Any], indexes: dict[str, str | None], document: Document) -> PythonPackage:
    version = entry.get("version", "").lstrip("=")
    if kind := next((kind for kind in ("git", "hg", "svn", "bzr") if kind in entry), None):
        return PythonPackage(version, vcs_url(kind, expanded(entry[kind]), entry.get("ref"), entry.get("subdirectory")))
    if place := entry.get("path") or entry.get("file"):
        return PythonPackage(version, place) if "://" in place else package_at(place, version, document)
    index = indexes.get(entry["index"]) if "index" in entry else next(iter(indexes.values()), None)
    return PythonPackage(entry["version"].lstrip("="), index=index, hashes=tuple(entry.get("hashes", ())))
