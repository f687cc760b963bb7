"""Config files: files that the command reads itself. Each parser finds where every setting stands in the text."""

import importlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from whybreak.errors import InputError
from whybreak.model.config import ConfigFile, Encoding, Node
from whybreak.model.setup import Setup
from whybreak.sources.config import recognition
from whybreak.sources.config.syntax import MOST_BYTES, Malformed, Refused
from whybreak.sources.document import Document, Reader

_TITLES = {"json": "JSON", "yaml": "YAML", "toml": "TOML", "ini": "INI", "dotenv-file": "dotenv"}


def parse(text: str, format: str, references: list[tuple[int, str]] | None = None) -> Node:
    """Raises `Refused`, or its subclass `Malformed`. A parser is imported only when it is needed."""
    if format == "yaml":
        from whybreak.sources.config import yaml

        return yaml.parse(text, [] if references is None else references)
    if format in ("json", "toml"):
        root: Node = importlib.import_module(f"{__name__}.{format}").parse(text)
        return root
    from whybreak.sources.config.lines import PARSERS

    return PARSERS[format](text)


def read_config(document: Document, format: str | None) -> ConfigFile:
    for side in filter(None, (document, document.partner)):  # both, before the time is spent on either
        side.refuse_over(MOST_BYTES, side.size)
    if b"\0" in document.data:
        wide = document.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        raise InputError(f"{document.label} " + ("is UTF-16. Save it as UTF-8." if wide else "is not a text file."))
    plain = ConfigFile(document.label, Path(document.path or ""), "text", *Encoding.decode(document.data))
    stated = format or recognition.format_of(document)
    try:
        if stated and stated != "text":
            return _as_stated(plain, stated)
        guessed = None if format else _guessed(plain, document.partner, has_known_ending=bool(stated))
    except Refused as error:
        raise InputError(f"{document.label}, {error.located(plain.text)}.") from None
    return guessed or replace(plain, why_lines="was given as text" if format else "is in no format that is known")


def _parsed(plain: ConfigFile, format: str) -> ConfigFile:
    references: list[tuple[int, str]] = []
    return replace(plain, format=format, root=parse(plain.text, format, references), references=references)


def _as_stated(plain: ConfigFile, format: str) -> ConfigFile:
    try:
        return _parsed(plain, format)
    except Malformed as error:
        title = _TITLES.get(format, format)
        if mark := recognition.TEMPLATE_MARK.search(plain.text):
            why = f"is a template, with {mark[0]} in it, and not {title} at {error.place(plain.text)}"
            return replace(plain, format=format, why_lines=why)
        advice = f"If it is not meant to be {title}, give --format text."
        raise InputError(f"{plain.label}, {error.located(plain.text)}. {advice}") from None


def _guessed(plain: ConfigFile, partner: Document | None, *, has_known_ending: bool) -> ConfigFile | None:
    """In the first likely format that both files of the pair are valid in."""
    other = Encoding.decode(partner.data)[0] if partner else None
    for format in recognition.likely_formats(plain.text, has_known_ending=has_known_ending):
        try:
            found = _parsed(plain, format)
        except Malformed:
            continue
        with suppress(Refused):  # the partner's limits are reported when it is read
            if other is not None:
                parse(other, format)
            return found
    return None


def _read(document: Document, format: str | None) -> Setup:
    return Setup(document.label, (read_config(document, format),))


READERS = (
    Reader((*recognition.ENDINGS, "dotenv-file"), 30, lambda document: bool(recognition.format_of(document)), _read),
    Reader((), 50, lambda document: True, _read),
)
