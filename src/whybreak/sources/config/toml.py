"""TOML, as it is written: plain keys and then sections. tomllib says whether it is valid."""

import re
import tomllib
from itertools import islice

from whybreak.model.config import Node, step
from whybreak.sources.config.brackets import Brackets
from whybreak.sources.config.syntax import MOST_DEPTH, Malformed, too_deep

_STRING = r""""(?>[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_LONG_STRING = r'"""(?>[^"\\]++|\\(?s:.)|"(?!""))*+"{3,5}|' + r"'''(?>[^']++|'(?!''))*+'{3,5}"
_PART = re.compile(rf"[\w-]++|{_STRING}")
_KEY = rf"(?:{_PART.pattern})(?>[ \t]*+\.[ \t]*+(?:{_PART.pattern}))*+"
_HEADER = re.compile(rf"(\[\[?)[ \t]*({_KEY})[ \t]*\]\]?")
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)


def _string(quoted: str) -> str:
    if "\\" not in quoted and not quoted.startswith(('"""', "'''")):
        return quoted[1:-1]
    return str(tomllib.loads(f"text = {quoted}")["text"])


def _pointer(key: str) -> str:
    """A key with more parts than this is refused anyway."""
    parts = (found[0] for found in islice(_PART.finditer(key), MOST_DEPTH + 1))
    return "".join(step(_string(part) if part[0] in "\"'" else part) for part in parts)


_TOML = Brackets(
    gap=re.compile(r"(?>[ \t\r\n]++|#.*+)*+"),
    key=re.compile(rf"({_KEY})[ \t]*=[ \t]*"),
    scalar=re.compile(rf"{_LONG_STRING}|{_STRING}|(?:\d{{4}}-\d\d-\d\d (?=\d))?[\w+.:-]++"),
    string=_string,
    pointer=_pointer,
)


def parse(text: str) -> Node:
    """Our own scan comes first, since it enforces the limit on nesting."""
    try:
        root = _scan(text)
    except (Malformed, tomllib.TOMLDecodeError) as error:
        _validate(text)
        raise error if isinstance(error, Malformed) else Malformed(0, str(error)) from None
    _validate(text)
    return root


def _validate(text: str) -> None:
    try:
        tomllib.loads(text)
    except ValueError as error:
        place = _PLACE.fullmatch(str(error))
        position = len(text)
        if place and place[2]:
            position += int(place[3]) - 1 - len(text.split("\n", int(place[2]) - 1)[-1])
        problem = place[1] if place else str(error)
        raise Malformed(position, problem[:1].lower() + problem[1:]) from None


def _scan(text: str) -> Node:
    root = table = Node("map", 0, len(text), inline=False, children=[], tail=len(text))
    arrays: list[tuple[str, Node]] = []  # the arrays of tables that we are within, outermost first
    position, depth = _TOML.skip(text, 0), 1
    while position < len(text):
        if header := _HEADER.match(text, position):
            pointer = _pointer(header[2])
            if (depth := pointer.count("/") + 1) > MOST_DEPTH:
                raise too_deep(position)
            node = table = Node("map", position, header.end(), inline=False, children=[], head=position, section=True)
            _open(node, pointer, header[1] == "[[", root, arrays)
        else:
            _adopt(table, node := _TOML.member(text, position, depth))
        node.tail = text.index("\n", node.end) + 1
        if table is not root:
            table.tail = node.tail
        for _, array in arrays:
            array.tail = array.children[-1].tail = node.tail
        position = _TOML.skip(text, node.end)
    return root


def _open(section: Node, pointer: str, is_item: bool, root: Node, arrays: list[tuple[str, Node]]) -> None:
    """A section belongs to the last item of the innermost array whose name leads to its own."""
    while arrays and not f"{pointer}/".startswith(f"{arrays[-1][0]}/"):
        arrays.pop()
    if arrays and arrays[-1][0] == pointer:
        _adopt(arrays[-1][1], section)
        return
    outer, parent = (arrays[-1][0], arrays[-1][1].children[-1]) if arrays else ("", root)
    if is_item:
        start = section.start
        section = Node("list", start, start, inline=False, children=[section], head=start, section=True)
        arrays.append((pointer, section))
    section.key = pointer.removeprefix(outer)
    _adopt(parent, section)


def _adopt(parent: Node, child: Node) -> None:
    assert isinstance(parent.children, list)
    parent.children.append(child)
