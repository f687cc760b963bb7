"""Which format a config file is in, going by its name and its first lines."""

import re

from whybreak.sources.document import Document
from whybreak.sources.env import dotenv

ENDINGS = {
    "json": "json jsonc ipynb code-workspace webmanifest",
    "yaml": "yaml yml cff clang-format clang-tidy yamllint condarc",
    "toml": "toml",
    "ini": "ini cfg cnf flake8 pylintrc coveragerc editorconfig gitconfig npmrc pypirc",
    "properties": "properties",
    "text": "conf config xml plist hcl tf tfvars json5 jsonl j2 jinja jinja2 tpl tmpl erb js cjs mjs ts py rb lua mk",
}
TEMPLATE_MARK = re.compile(r"(?<!\$)\{\{|\{%|<%|(?<![\w@])@[\w.-]+@|(?<=[:=] )\$\{(?!\{)")
_BY_ENDING = {ending: format for format, endings in ENDINGS.items() for ending in endings.split()}
_COPY = re.compile(r"(?:[.-](?:bak|orig|old|new|good|bad|dist|example|sample|default|local|prev|\d+)|~)+$")
_SECTION = re.compile(r"\s*+(?>[#;].*+\s*+)*+\[.+\][ \t\r]*\n")
_OPENINGS = {
    "json": re.compile(r"\s*+(?>//.*+\s*+)*+[\[{]"),
    "toml": _SECTION,
    "ini": _SECTION,
    "yaml": re.compile(r"\s*+(?>#.*+\s*+)*+(?:---|[\w.-]+:)\s"),
}


def format_named(name: str) -> str | None:
    """The format that a file's name states, as in `app.yaml`, `.flake8` or `app.yaml.bak`."""
    _, dot, ending = _COPY.sub("", name.lower()).rpartition(".")
    return _BY_ENDING.get(ending) if dot else None


def format_of(document: Document) -> str | None:
    """A file whose name says nothing, such as a pipe, is in its partner's format."""
    lender = None if dotenv.is_named_as_one(document.name) else document.partner
    return next(filter(None, (format_named(side.name) for side in (document, lender) if side)), None)


def likely_formats(text: str, *, has_known_ending: bool) -> list[str]:
    """Much is valid YAML by chance, so that is not tried for a `.conf` or the like."""
    found = (format for format, opening in _OPENINGS.items() if opening.match(text))
    return [format for format in found if not (format == "yaml" and has_known_ending)]
