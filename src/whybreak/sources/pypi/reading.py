"""What the formats have in common."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from whybreak.errors import InputError
from whybreak.installed import place_of
from whybreak.model.pypi import PythonPackage
from whybreak.sources.document import Document

MOST_BYTES = 50 * 2**20
MOST_WAYS = 64
"""A package that is needed under more conditions than this is taken to be always needed."""
Node = TypeVar("Node", bound=Hashable)


def text_of(document: Document) -> str:
    """PowerShell writes `pip freeze > file` in UTF-16."""
    document.refuse_over(MOST_BYTES, document.size)
    text = re.sub(r"\r+\n?", "\n", document.data.decode(json.detect_encoding(document.data), "replace"))
    if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        raise InputError(f"{document.label}, line {line}: a merge conflict has not been resolved.")
    return text


def toml_of(document: Document) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(document))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{document.label} is not valid TOML: {error}.") from None


def home_of(document: Document) -> Path:
    """The folder that a lock file's paths start from. A copy that is kept elsewhere speaks of the project here."""
    for one in filter(None, (document, document.partner)):
        if one.path and one.path.is_relative_to(document.project) and (one.path.parent / "pyproject.toml").exists():
            return one.path.parent
    return working_folder(document)


def working_folder(document: Document) -> Path:
    return Path.cwd() if Path.cwd().is_relative_to(document.project) else document.project


def package_at(path: str, version: str, document: Document) -> PythonPackage:
    return PythonPackage(version, *place_of(home_of(document) / path, document.project))


def vcs_url(kind: str, url: str, revision: str | None, subdirectory: str | None) -> str:
    url = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", url.removeprefix(f"{kind}+"))
    return f"{kind}+{url}" + f"@{revision}" * bool(revision) + f"#subdirectory={subdirectory}" * bool(subdirectory)


def index_of(url: str | None) -> str | None:
    """For PyPI and for folders, the user's own configuration says where to look."""
    return url if url and "://" in url and not re.match(r"https?://pypi\.(python\.)?org/", url) else None


def both(*markers: str) -> str:
    stated = sorted(set(filter(None, markers)))
    return stated[0] if len(stated) == 1 else " and ".join(f"({marker})" for marker in stated)


def either(markers: Iterable[str]) -> str:
    ways = sorted(set(markers))
    return "" if "" in ways else ways[0] if len(ways) == 1 else " or ".join(f"({way})" for way in ways)


def reached(roots: Iterable[tuple[Node, str]], edges: Mapping[Node, list[tuple[Node, str]]]) -> dict[Node, str]:
    """Each node of a graph whose edges have markers, with the marker under which some path leads to it."""
    ways: defaultdict[Node, set[frozenset[str]]] = defaultdict(set)
    ahead = [(node, frozenset(filter(None, [marker]))) for node, marker in roots]
    for node, way in ahead:
        if not any(known <= way for known in ways[node]):
            way = way if len(ways[node]) < MOST_WAYS else frozenset()
            ways[node] = {known for known in ways[node] if not way <= known} | {way}
            ahead += [(other, way | {marker} if marker else way) for other, marker in edges.get(node, ())]
    return {node: either(both(*way) for way in found) for node, found in ways.items()}
