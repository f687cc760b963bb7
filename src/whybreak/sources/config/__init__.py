"""Config files: files that the command reads itself. Each parser finds where every setting stands in the text."""

import importlib
import re
from pathlib import Path

from whybreak.errors import InputError
from whybreak.model.config import ConfigFile, Encoding, Node
from whybreak.model.setup import Setup
from whybreak.sources.config.syntax import MOST_BYTES, Malformed, Refused
from whybreak.sources.document import Document, Reader

_NAMES = {
    "json": "json jsonc ipynb code-workspace webmanifest",
    "yaml": "yaml yml cff clang-format clang-tidy yamllint condarc",
    "toml": "toml pipfile",
    "ini": "ini cfg cnf flake8 pylintrc coveragerc editorconfig gitconfig npmrc pypirc",
    "properties": "properties",
    "text": "conf config xml plist hcl tf tfvars json5 jsonl j2 jinja jinja2 tpl tmpl erb js cjs mjs ts py rb lua",
}
_BY_ENDING = {ending: format for format, endings in _NAMES.items() for ending in endings.split()}
_COPY = re.compile(r"(?:[.-](?:bak|orig|old|new|good|bad|dist|example|sample|default|local|prev|\d+)|~)+$")
_TEMPLATE_MARK = re.compile(r"(?<!\$)\{\{|\{%|<%|(?<![\w@])@[\w.-]+@|(?<=[:=] )\$\{(?!\{)")
_OPENINGS = {"json": re.compile(r"\s*+(?://.*+\s*+)*+[\[{]"), "ini": re.compile(r"\s*+(?:[#;].*+\s*+)*+\[.+\]\s*?\n")}
_TITLES = {"json": "JSON", "yaml": "YAML", "toml": "TOML", "ini": "INI", "dotenv-file": "dotenv"}


def format_named(name: str) -> str | None:
    """The format that a file's name states, as in `app.yaml`, `.flake8` or `app.yaml.bak`."""
    return _BY_ENDING.get(_COPY.sub("", name.lower()).rpartition(".")[2] if "." in name or name == "Pipfile" else "")


def _format_of(document: Document) -> str | None:
    """A file whose name says nothing, such as a pipe, is in its partner's format."""
    names = [format_named(side.name) for side in (document, document.partner) if side]
    return next(filter(None, names), None)


def parse(text: str, format: str, references: list[tuple[int, str]] | None = None) -> Node:
    """Raises `Refused`, or its subclass `Malformed`. A parser is imported only when it is needed."""
    if format == "yaml":
        from whybreak.sources.config import yaml

        return yaml.parse(text, [] if references is None else references)
    if format in ("json", "toml"):
        root: Node = importlib.import_module(f"{__name__}.{format}").parse(text)
        return root
    from whybreak.sources.config import lines

    return {"ini": lines.parse_ini, "properties": lines.parse_properties, "dotenv-file": lines.parse_dotenv}[format](
        text
    )


def read_config(document: Document, format: str | None) -> ConfigFile:
    for side in filter(None, (document, document.partner)):  # both, before the time is spent on either
        side.refuse_over(MOST_BYTES, side.size)
    if b"\0" in document.data:
        wide = document.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        raise InputError(f"{document.label} " + ("is UTF-16. Save it as UTF-8." if wide else "is not a text file."))
    text, encoding = Encoding.decode(document.data)

    def file(format: str, **more: object) -> ConfigFile:
        return ConfigFile(document.label, Path(document.path or ""), format, text, encoding, **more)  # type: ignore[arg-type]

    stated = format or _format_of(document) or "text"
    guesses = [name for name, opening in _OPENINGS.items() if not format and opening.match(text)]
    for attempt in guesses if stated == "text" else [stated]:
        references: list[tuple[int, str]] = []
        try:
            return file(attempt, root=parse(text, attempt, references), references=references)
        except Malformed as error:
            title = _TITLES.get(attempt, attempt)
            if mark := _TEMPLATE_MARK.search(text):
                return file(
                    attempt, why_lines=f"is a template, with {mark[0]} in it, and not {title} at {error.place(text)}"
                )
            if attempt == stated:
                raise InputError(
                    f"{document.label}, {error.located(text)}. If it is not meant to be {title}, give --format text."
                ) from None
        except Refused as error:
            raise InputError(f"{document.label}, {error.located(text)}.") from None
    return file("text", why_lines="was given as text" if format else "is in no format that is known")


def _read(document: Document, format: str | None) -> Setup:
    return Setup(document.label, (read_config(document, format),))


READERS = (
    Reader((*_NAMES, "dotenv-file"), 30, lambda document: _format_of(document) is not None, _read),
    Reader((), 50, lambda document: True, _read),
)
