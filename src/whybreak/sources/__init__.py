"""Turn a file, revision or URL into a `Setup`. A new format is a new module here that lists its `READERS`."""

import importlib
import pkgutil
from functools import cache

from whybreak.errors import InputError
from whybreak.model.setup import Setup
from whybreak.sources.document import Document, Reader
from whybreak.sources.mistakes import why_unreadable


@cache
def readers() -> list[Reader]:
    modules = (importlib.import_module(found.name) for found in pkgutil.iter_modules(__path__, f"{__name__}."))
    return sorted((r for module in modules for r in getattr(module, "READERS", ())), key=lambda r: r.rank)


def load(document: Document, format: str | None = None) -> Setup:
    """Read a document in the given format, or else in the first that recognises it."""
    named = [reader for reader in readers() if format in reader.formats]
    if format and not named:
        known = ", ".join(sorted({name for reader in readers() for name in reader.formats}))
        raise InputError(f"--format {format} is not known. Choose from {known}.")
    if document.path is None or document.is_folder:
        reader = next((r for r in named or readers() if r.rank == 0 and r.recognises(document)), None)
        if reader is None:
            raise InputError(why_unreadable(document))
        return reader.read(document, format)
    reader = next((r for r in named or readers() if r.recognises(document)), named[0] if named else None)
    if reader is None:
        raise InputError(f"{document.label}: cannot tell what kind of file this is. Name it with --format.")
    return reader.read(document, format)
