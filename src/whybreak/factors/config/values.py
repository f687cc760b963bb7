"""The named values of a config file, so that its secrets and its remote services are known."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from whybreak.factors.config.settings import Setting
from whybreak.factors.config.spelling import leaves
from whybreak.model.config import ConfigFile, Encoding, Node
from whybreak.report.secrets import names_a_secret
from whybreak.sources.config import parse
from whybreak.sources.config.recognition import format_named
from whybreak.sources.config.syntax import Refused

READ_WHOLE = 2**17
LONGEST_WORD = 4096
_IN_A_LINE = re.compile(
    r"""(?<![\w.-])([A-Za-z][\w.-]{1,80})["']?(?:>|[ \t]*[:=]+>?[ \t]*|[ \t]+)"""
    r"""(?=(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|([^\s<;,]{1,500})))"""
)


def in_lines(text: str) -> Iterator[tuple[str, str]]:
    """Any word may name what follows it: `requirepass x`, `<password>x`, `token: "x"`."""
    return ((found[1], found[found.lastindex or 0]) for found in _IN_A_LINE.finditer(text))


def in_file(
    file: ConfigFile, changed: Sequence[Setting], side: int, *, whole: bool, by_lines: bool
) -> Iterator[tuple[str, str]]:
    """Without `whole`, values that are never shown are left out unless their name is a secret's."""
    edits = [edit for setting in changed for edit in setting.edits]
    if by_lines or file.root is None:
        shown = "\n".join(edit.shown[side] or "" for edit in edits if edit.shown)
        yield from in_lines(file.text if whole else shown)
        yield from (("", text) for text in ([file.text] if len(file.text) <= READ_WHOLE else _around(file.text, shown)))
        yield from _named_by_its_file(file.path, file.text)
        return
    documents = file.root.children if file.root.shape == "documents" else [file.root]
    members = [member for document in documents for member in _data_of_a_secret(document)]
    yield from (("secret", text) for _, member in members if (text := _decoded(member.value)))
    nodes = [file.root]
    for node in nodes:
        nodes += node.children
    yield from _indirect(nodes)
    if whole:
        members += [("", document) for document in documents]
    else:
        members += [(edit.name, value) for edit in edits if edit.spot and (value := (edit.old, edit.new)[side])]
        members += _named_as_secrets(nodes)
    for pointer, member in members:
        for name, leaf in leaves(member, pointer):
            yield name, leaf.value.strip("\"'") if file.format in ("ini", "dotenv-file") else leaf.value
            if leaf.quoted and leaf.inline and (written := file.text[leaf.start + 1 : leaf.end - 1]) != leaf.value:
                yield name, written
            if leaf.value.count("\n") > 1:
                yield from in_lines(leaf.value)


def in_edited_lines(path: Path, text: str, edited: str) -> Iterator[tuple[str, str]]:
    """The values in some lines of any file, which may be source code, with the names that the rest gives them."""
    yield from (("", stretch) for stretch in _around(text, edited))
    yield from _named_by_its_file(path, text)
    if len(text) <= READ_WHOLE and (format := format_named(path.name)) not in (None, "text"):
        text, encoding = Encoding.decode(text.encode("utf-8", "surrogateescape"))
        with suppress(Refused):
            file = ConfigFile(path.name, path, str(format), text, encoding, parse(text, str(format)))
            named = in_file(file, (), 0, whole=True, by_lines=False)
            yield from ((name, value) for name, value in named if any(word in edited for word in value.split()))


def _around(text: str, shown: str) -> list[str]:
    """A secret's name may stand some lines above it, outside the hunk."""
    lines, wanted = text.splitlines(), set(filter(None, map(str.strip, shown.splitlines())))
    return [*{"\n".join(lines[max(at - 3, 0) : at + 1]) for at, line in enumerate(lines) if line.strip() in wanted}]


def _named_by_its_file(path: Path, text: str) -> list[tuple[str, str]]:
    """As in `db_password.txt` and `secrets/stripe`, which hold one word."""
    is_a_word = len(text) <= LONGEST_WORD and len(text.split()) == 1 and not text.startswith(("{", "["))
    return [(f"{path.parent.name}/{path.name.removesuffix('.txt')}", text.strip())] * is_a_word


def _data_of_a_secret(document: Node) -> list[tuple[str, Node]]:
    """In a Kubernetes Secret, any key holds one."""
    if not any((child.key, child.value) == ("/kind", "Secret") for child in document.children):
        return []
    return [("/secret", one) for child in document.children if child.key == "/data" for one in child.children]


def _decoded(data: str) -> str | None:
    with suppress(ValueError):
        return base64.b64decode(data, validate=True).decode()
    return None


def _indirect(nodes: Sequence[Node]) -> Iterator[tuple[str, str]]:
    """What is named elsewhere than in its own key: by the flag before it in a list, or by the key of its alias."""
    marked = [node for node in nodes if node.properties or node.shape == "list"]
    anchored = {node.properties.split()[0][1:]: node.value for node in marked if node.properties.startswith("&")}
    for node in marked:
        if node.properties == "*" and node.key and anchored.get(node.value):
            yield node.key, anchored[node.value]
        elif any(item.value.startswith("-") and not item.value[1:2].isdigit() for item in node.children):
            yield "", " ".join(item.value for item in node.children)


def _named_as_secrets(nodes: Sequence[Node]) -> list[tuple[str, Node]]:
    keys = {key for key in {node.key for node in nodes} if names_a_secret(key)}
    named = [(parent.key + node.key, node) for parent in nodes for node in parent.children if node.key in keys]
    return [(name, node) for name, node in named if name != "/key"]  # alone in a list's item, it is a selector's
