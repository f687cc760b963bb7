"""A date in place of a file: the project's own requirements, as they would have been resolved on that day.

Any module of `sources` takes part by listing its `MANIFESTS`.
"""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path

from whybreak import sources
from whybreak.errors import InputError
from whybreak.model.setup import Part, Setup
from whybreak.sources.document import Document, Reader


@dataclass(frozen=True)
class Manifest:
    """A kind of file in which a project states what it requires."""

    beside: Callable[[Document], Document | None]
    """The manifest that goes with the other side's document: that one itself, or the one that it locks."""
    names: tuple[str, ...]
    """What to look for in the working folder and then in the project, if the other side is no file."""
    read: Callable[[Document, datetime], Part | None]
    """Its requirements, to be resolved with what had been published by a moment. None if it states none."""


def is_date(document: Document | None) -> bool:
    return bool(document and document.path is None and re.fullmatch(r"\d{4}-\d\d?-\d\d?", document.label, re.ASCII))


def _read(document: Document, format: str | None) -> Setup:
    try:
        day = date(*map(int, document.label.split("-")))
    except ValueError:
        raise InputError(f"{document.label} is neither a file nor a date. Write a date as year-month-day.") from None
    if day > max(date.today(), datetime.now(UTC).date()):
        raise InputError(f"{document.label} is in the future.")
    until = datetime.combine(day, time(23, 59, 59), UTC)
    other = document.partner if document.partner and document.partner.path else None
    parts = []
    for manifest in _manifests():
        found = filter(None, [manifest.beside(other)]) if other else _nearby(manifest, document.project)
        if part := next(filter(None, (manifest.read(one, until) for one in found)), None):
            parts.append(part)
    if not parts:
        names = ", ".join(name for manifest in _manifests() for name in manifest.names)
        place = f"go with {other.label}" if other else "are here"
        raise InputError(f"{document.label} needs the project's own requirements, and none {place} ({names}).")
    return Setup(document.label, tuple(parts))


def _manifests() -> list[Manifest]:
    names = (found.name for found in pkgutil.iter_modules(sources.__path__, f"{sources.__name__}."))
    return [manifest for name in names for manifest in getattr(importlib.import_module(name), "MANIFESTS", ())]


def _nearby(manifest: Manifest, project: Path) -> Iterator[Document]:
    for folder in dict.fromkeys((Path.cwd(), project)):
        yield from (Document(name, project, folder / name) for name in manifest.names if (folder / name).is_file())


READERS = (Reader(("date",), 0, is_date, _read),)
