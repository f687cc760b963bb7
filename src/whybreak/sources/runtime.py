"""Version files: `.python-version`, `.nvmrc`, `.node-version` and `.tool-versions`."""

import json
import re
from collections.abc import Iterator

from whybreak.errors import InputError
from whybreak.model.runtime import Runtimes
from whybreak.model.setup import Setup
from whybreak.sources.config.recognition import format_named
from whybreak.sources.document import Document, Reader

MOST_BYTES = 2**20
_RUNTIMES = {"python-version": "python", "nvmrc": "node", "node-version": "node", "tool-versions": None}
_FILE_NAME = re.compile(
    rf"(?:^|\.)({'|'.join(_RUNTIMES)})(?![^._-])(?!.*\.(?:ya?ml|json|toml|ini|env)$)", re.IGNORECASE
)
_WORD = re.compile(r"[\w*^~<>=./][\w*^~<>=./@:+,!-]{0,99}", re.ASCII)
_TOOL = re.compile(r"[a-z][\w:/@.-]{0,99}", re.ASCII)
_DRESSING = re.compile(r"^(?:(?:c?python|node(?:js)?)[ @-]*)?v?(?=[0-9])", re.IGNORECASE)
"""What may stand before a number: `v20`, `cpython@3.12`, `Python 3.12.1`."""
_NUMBER = re.compile(r"[0-9]+(?:\.|$)")
_SETTING = re.compile(r"\w[\w.-]*\s*=")
"""nvm reserves such lines, and ignores them."""

Line = tuple[int, list[str]]


def _format_by_name(document: Document | None) -> str | None:
    found = _FILE_NAME.search(document.name) if document else None
    return found[1].lower() if found else None


def _format_of(document: Document) -> str | None:
    """A file with any other name is read as its partner is, unless it is too long to be such a file."""
    by_partner = None if format_named(document.name) else _format_by_name(document.partner)
    return _format_by_name(document) or (by_partner if by_partner and _is_plain(document) else None)


def _is_plain(document: Document) -> bool:
    return document.size <= 4096 and not re.search(rb"(?m)^[^#\n]*[={]", document.data)


def _lines(document: Document) -> Iterator[Line]:
    document.refuse_over(MOST_BYTES, document.size)
    text = document.data.decode(json.detect_encoding(document.data), "replace")
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("<<<<<<<"):
            raise InputError(f"{document.label}, line {number}: there is a merge conflict.")
        if content := line.partition("#")[0].strip():
            yield number, content.split()


def _bare(text: str) -> str:
    return _DRESSING.sub("", text.strip("'\""))


def _one_runtime(document: Document, name: str) -> tuple[str, list[str]]:
    """The version in use, and any further ones. A title or a prompt above them is passed over."""
    found: list[tuple[int, str]] = []
    passed: list[int] = []
    for number, words in _lines(document):
        line = _bare(" ".join(words))
        versions = [_bare(word) for word in line.split()]
        if _SETTING.match(line):
            continue
        if all(map(_WORD.fullmatch, versions)) and (len(versions) == 1 or all(map(_NUMBER.match, versions))):
            found += [(number, version) for version in versions if not version.endswith(":")]
        else:
            passed.append(number)
    example = "3.12" if name == "python" else "20.18.1"
    if not found:
        where = f", line {passed[0]}" if passed else ""
        raise InputError(f"{document.label}{where}: expected a version, such as {example}.")
    (_, first), *rest = found
    others = [(number, version) for number, version in rest if version != first]
    if others and name == "node":
        raise InputError(f"{document.label}, line {others[0][0]}: a second version, after {first}. Keep only one.")
    return first, [version for _, version in others]


def _tools(document: Document) -> dict[str, str]:
    """Of a tool's versions the first is the one in use."""
    versions: dict[str, str] = {}
    for number, (tool, *words) in _lines(document):
        name = {"nodejs": "node"}.get(tool.lower(), tool.lower()).removeprefix("core:")
        version = _bare(words[0]) if words else ""
        known = name in _RUNTIMES.values()
        if not (_TOOL.fullmatch(name) and _WORD.fullmatch(version)):
            if versions or known:
                raise InputError(
                    f"{document.label}, line {number}: expected a tool and a version, as in: python 3.12.1"
                )
        elif versions.setdefault(name, version) != version:
            raise InputError(f"{document.label}, line {number}: {tool} is named twice, with different versions.")
    if not versions:
        raise InputError(f"{document.label}: expected a tool and a version on each line, as in: python 3.12.1")
    return versions


def _read(document: Document, format: str | None) -> Setup:
    format = format or _format_of(document)
    assert format is not None
    if (name := _RUNTIMES[format]) is None:
        return Setup(document.label, (Runtimes(document.label, _tools(document), f".{format}"),))
    version, others = _one_runtime(document, name)
    notes = (f"{document.label} names several versions. The first, {version}, is used.",) if others else ()
    return Setup(document.label, (Runtimes(document.label, {name: version}, f".{format}"),), notes=notes)


READERS = (Reader(tuple(_RUNTIMES), 10, lambda document: _format_of(document) is not None, _read),)
