"""Environment snapshots, told apart by content. Each form has its module, with `recognises` and `read`."""

from contextlib import suppress
from pathlib import PurePath
from types import ModuleType

from whybreak.errors import InputError
from whybreak.model.setup import Setup
from whybreak.sources.document import Document, Reader
from whybreak.sources.env import docker, dotenv, exports, log, nul, printenv, windows
from whybreak.sources.env.reading import Reading
from whybreak.sources.env.text import MOST_BYTES, text_of, with_plain_line_ends

HEAD = 2**15
_CONFIG_SUFFIXES = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties")


def _form(document: Document) -> ModuleType | None:
    """The module that reads a dump, or None if it is no dump."""
    suffix = PurePath(document.name).suffix.lower()
    if log.is_from_ci(text_of(document, HEAD)):
        return log
    if document.size > MOST_BYTES:
        return log if suffix in (".log", ".txt") else None
    text = text_of(document)
    if nul.recognises(text):
        return nul
    text = with_plain_line_ends(text)
    if docker.recognises(text):
        return docker
    if suffix == ".log":
        return log
    form = next((form for form in (exports, windows, printenv) if form.recognises(text)), None)
    after_other_output = suffix in (".txt", ".out") and printenv.has_its_names(text)
    return form or (log if after_other_output else None)


def _is_dump(document: Document) -> bool:
    with suppress(InputError):
        return not document.name.lower().endswith(_CONFIG_SUFFIXES) and _form(document) is not None
    return False


def _read_dump(document: Document, format: str | None) -> Setup:
    form = _form(document) or printenv
    if form is log:
        return log.read(document, text_of(document, HEAD))
    text = text_of(document)
    reading: Reading = form.read(text if form is nul else with_plain_line_ends(text), document.label)
    reading.ignore_case = reading.ignore_case or (form is printenv and windows.is_from_windows(text))
    return reading.setup(document.label)


def _is_dotenv(document: Document) -> bool:
    if dotenv.is_named_as_one(document.name):
        return True
    with suppress(InputError):
        return dotenv.recognises(text_of(document, HEAD))
    return False


def _read_dotenv(document: Document, format: str | None) -> Setup:
    text = text_of(document)
    try:
        reading = dotenv.read(text, document.label)
    except InputError:
        # A part of dash's or zsh's `export -p`, whose quotes may be joined as in 'it'\''s'.
        reading, end = exports.scan(text, 0)
        if text[end:].strip() or "\0" in text or "$" in text.replace("$'", ""):
            raise
    return reading.setup(document.label, None if document.revision else document.path)


READERS = (Reader(("printenv",), 15, _is_dump, _read_dump), Reader(("dotenv",), 40, _is_dotenv, _read_dotenv))
