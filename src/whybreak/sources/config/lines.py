"""The formats with a setting on each line: INI, `.properties` and dotenv."""

import io
import re

from whybreak.model.config import Node, step
from whybreak.sources.config.syntax import Malformed

_INI_LINE = re.compile(r"^([ \t]*+)([^\s#;][^\r\n]*+)\r?\n", re.MULTILINE)
_INI_HEADER = re.compile(r"\[(.+?)\][ \t]*(?:[#;].*)?")
_INI_KEY = re.compile(r"([^=:]++)(?:[=:][ \t]*)?")
_SPACE = r"(?>[ \t\f]|\\\r?\n)*+"
_PROPERTY = re.compile(rf"{_SPACE}((?>[^\\=:\s]++|\\\r?\n[ \t\f]*|\\.)*+){_SPACE}[=:]?{_SPACE}")
_VARIABLE = re.compile(
    r"""\s*+((?:export[ \t]+)?(?:'[^']+'|[^=#\s]+))[ \t]*=?[ \t]*"""
    r"""('(?>\\.|[^'\\])*+'|"(?>\\.|[^"\\])*+"|(?<=[ \t])(?=#)|(?>[^ \t\r\n]++|[ \t]++(?!#))*+)""",
    re.DOTALL,
)


def _root(text: str, children: list[Node]) -> Node:
    return Node("map", 0, len(text), inline=False, children=children, tail=len(text))


def parse_ini(text: str) -> Node:
    """As configparser reads it, but keys may repeat, lack a value, or stand before the first section."""
    members: list[Node] = []
    rows: list[list[re.Match[str]]] = []
    root, section = _root(text, members), None
    for line in _INI_LINE.finditer(text):
        if rows and len(line[1]) > len(rows[-1][0][1]) and not _INI_HEADER.fullmatch(rows[-1][0][2]):
            rows[-1].append(line)
        else:
            rows.append([line])
    for first, *more in rows:
        if header := _INI_HEADER.fullmatch(first[2]):
            start, members = first.start(2), []
            section = Node("map", start, start, inline=False, children=members, head=start, section=True)
            section.key, section.tail = step(header[1]), first.end()
            assert isinstance(root.children, list)
            root.children.append(section)
        else:
            members.append(_ini_member(text, first, more))
            if section:
                section.tail = members[-1].tail
    return root


def _ini_member(text: str, first: re.Match[str], more: list[re.Match[str]]) -> Node:
    """A value whose lines all stand below its key is a list of them."""
    head, last = first.start(2), (more or [first])[-1]
    key = _INI_KEY.match(text, head, first.end(2))
    if not key or key[1].startswith("["):
        raise Malformed(head, "this section's name is not closed with ]" if key else "expected a key")
    start, end = key.end(), last.end(2)
    if more and start == first.end(2):
        items = [Node("scalar", *line.span(2), line[2], head=line.start(2), tail=line.end()) for line in more]
        node = Node("list", start, end, inline=False, children=items)
    else:
        value = "\n".join([text[start : first.end(2)], *(line[2] for line in more)])
        node = Node("scalar", start, end, value, inline=start < end)
        node.properties = "" if key.end(1) < start else "with no value"
    name = key[1].rstrip()
    node.key, node.head, node.key_end, node.tail = step(name), head, head + len(name), last.end()
    return node


def parse_properties(text: str) -> Node:
    import javaproperties

    members, position = [], 0
    try:
        for element in javaproperties.parse(text):
            tail = position + len(element.source)
            if isinstance(element, javaproperties.KeyValue) and (key := _PROPERTY.match(text, position, tail)):
                start, end = key.end(), max(key.end(), position + len(element.source.rstrip("\r\n")))
                node = Node("scalar", start, end, element.value, inline=start < end, key=step(element.key))
                node.head, node.key_end, node.tail = *key.span(1), tail
                members.append(node)
            position = tail
    except javaproperties.InvalidUEscapeError as error:
        raise Malformed(max(text.find(error.escape, position), position), "\\u takes four hex digits") from None
    return _root(text, members)


def parse_dotenv(text: str) -> Node:
    """Programs disagree on what quotes mean, so they are part of a value."""
    from dotenv.parser import parse_stream

    members, position = [], 0
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        if binding.error:
            raise Malformed(position + len(source) - len(source.lstrip()), "expected NAME=value")
        tail = position + len(source)
        if binding.key is not None and (found := _VARIABLE.match(text, position, tail)):
            node = Node("scalar", *found.span(2), found[2], inline=bool(found[2]), key=step(binding.key))
            node.head, node.key_end, node.tail = *found.span(1), tail
            node.properties = "with no value" if binding.value is None else ""
            members.append(node)
        position = tail
    return _root(text, members)


PARSERS = {"ini": parse_ini, "properties": parse_properties, "dotenv-file": parse_dotenv}
