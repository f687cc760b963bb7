"""What the readers of Yarn's and pnpm's lock files share."""

import re
from typing import Any

import yaml

from whybreak.errors import InputError
from whybreak.sources.document import Document
from whybreak.sources.npm.manifest import json_of, manifest_in

DEEPEST = 100


def text_of(document: Document) -> str:
    try:
        text = document.data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = document.data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{document.label}, line {line}: it is not UTF-8, which is all that Node reads.") from None
    if not text.strip():
        raise InputError(f"{document.label} is empty.")
    text = re.sub(r"\r\n?", "\n", text)
    if conflict := re.search(r"^<<<<<<< ", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        raise InputError(f"{document.label}, line {line}: it has an unresolved merge conflict.")
    return text


def yaml_of(text: str, label: str, *, typed: bool = True) -> dict[str, Any]:
    """The last document, which is where pnpm keeps the project's packages. Untyped, every value is text."""
    if re.search(rf"(?:[\[{{] *|- +){{{DEEPEST}}}", text):
        raise InputError(f"{label} is nested more than {DEEPEST} deep.")
    name = "SafeLoader" if typed else "BaseLoader"
    try:
        documents = [found for found in yaml.load_all(text, getattr(yaml, f"C{name}", getattr(yaml, name))) if found]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{label}, line {mark.line + 1}" if mark else label
        raise InputError(f"{where}: it is not YAML ({getattr(error, 'problem', None) or error}).") from None
    if documents and not isinstance(documents[-1], dict):
        raise InputError(f"{label} should hold a YAML mapping.")
    return documents[-1] if documents else {}


def manifest_beside(document: Document) -> dict[str, Any]:
    """A lock file that was saved elsewhere on its own goes with the other side's `package.json`."""
    for one in filter(None, (document, document.partner)):
        if found := one.sibling("package.json"):
            return json_of(found)
    if manifest := manifest_in("."):
        return manifest
    raise InputError(f"{document.label} needs its package.json, and there is none beside it or here.")
