"""YAML, from libyaml's events. Nothing is constructed and no alias is expanded, so tags never run code."""

import re
from collections.abc import Callable
from typing import Any

import yaml

from whybreak.model.config import Node, step
from whybreak.sources.config.syntax import MOST_DEPTH, MOST_EXPANDED, Malformed, Refused, too_deep

_NULL = frozenset({"", "~", "null", "Null", "NULL"})
_GAP = re.compile(r"(?:\s++|#.*+)*+")
_KEEPS_BLANK_LINES = re.compile(r"(?:[!&]\S*\s+)*[|>]\d?\+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


def parse(text: str, references: list[tuple[int, str]]) -> Node:
    """Anchors and aliases are added to `references`."""
    if odd := _UNPRINTABLE.search(text):
        is_byte = "\udc80" <= odd[0] <= "\udcff"
        raise Malformed(
            odd.start(), "this byte is not UTF-8" if is_byte else f"the character {odd[0]!r} is not allowed"
        )
    try:
        return _Builder(text, yaml.CBaseLoader(text).get_event, references).documents()
    except yaml.MarkedYAMLError as error:
        start = error.context_mark
        if start and "nesting depth" in str(error.problem):  # libyaml looks ahead, and may reach its own limit first
            raise too_deep(start.index) from None
        within = f", {error.context} that starts on line {start.line + 1}" if error.context and start else ""
        position = error.problem_mark.index if error.problem_mark else 0
        problem = "a tab cannot indent" if text.startswith("\t", position) else f"{error.problem}{within}"
        raise Malformed(position, problem) from None


class _Builder:
    def __init__(self, text: str, next_event: Callable[[], Any], references: list[tuple[int, str]]) -> None:
        self._text, self._next, self._references = text, next_event, references
        self._written = self._expanded = 0
        self._sizes: dict[str, int] = {}
        """By anchor, the values that an alias to it stands for. Until it ends, that is more than any limit."""

    def documents(self) -> Node:
        """Empty documents are left out, and a file with none is an empty map."""
        text, found = self._text, []
        self._next()
        while type(opening := self._next()) is yaml.DocumentStartEvent:
            node = self._node(self._next(), 0)
            self._next()
            if node.start < node.end:
                node.head = text.rfind("\n", 0, opening.start_mark.index) + 1  # type: ignore[union-attr]
                node.tail = text.index("\n", node.end - 1) + 1
                found.append(node)
        size = len(text)
        empty = Node("map", size, size, inline=False, head=size, tail=size)
        return Node("documents", 0, size, inline=False, children=found or [empty], tail=size)

    def _node(self, event: Any, depth: int) -> Node:
        start, kind = event.start_mark.index, type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event.anchor, start, event.end_mark.index)
        anchor, before = event.anchor, self._written + self._expanded
        self._written += 1
        if anchor:
            self._references.append((start, f"&{anchor}"))
            self._sizes[anchor] = MOST_EXPANDED + 1
        if kind is yaml.ScalarEvent:
            node = self._scalar(event, start)
        elif depth == MOST_DEPTH:
            raise too_deep(start)
        else:
            node = self._collection(event, start, depth + 1)
        if anchor or event.tag:
            node.properties = " ".join(filter(None, [anchor and f"&{anchor}", event.tag and _short(event.tag)]))
            self._sizes |= {anchor: self._written + self._expanded - before} if anchor else {}
        return node

    def _alias(self, anchor: str, start: int, end: int) -> Node:
        if anchor not in self._sizes:
            raise Malformed(start, f"the alias *{anchor} has no anchor before it")
        self._expanded += self._sizes[anchor]
        if self._expanded > MOST_EXPANDED:
            raise Refused(start, f"aliases expand past the limit of {MOST_EXPANDED:,} values")
        self._references.append((start, f"*{anchor}"))
        return Node("scalar", start, end, anchor, properties="*")

    def _scalar(self, event: Any, start: int) -> Node:
        value, style, end = event.value, event.style, event.end_mark.index
        if not style:
            return Node(
                "scalar", start, end, "null" if value in _NULL and not event.tag else value, False, "", bool(value)
            )
        if style in "|>" and not _KEEPS_BLANK_LINES.match(self._text, start):
            end = start + len(self._text[start:end].rstrip())
        return Node("scalar", start, end, value, True, "", style not in "|>")

    def _collection(self, event: Any, start: int, depth: int) -> Node:
        text, inner = self._text, event.end_mark.index
        is_map, flow = type(event) is yaml.MappingStartEvent, event.flow_style
        closing = yaml.MappingEndEvent if is_map else yaml.SequenceEndEvent
        # The first event of a list that is not indented ends after its dash.
        position = inner if is_map or flow or text[inner] == "-" else inner - 1
        children = []
        while type(first := self._next()) is not closing:
            child = self._member(first, depth) if is_map else self._node(first, depth)
            if flow:
                child.head, child.tail = child.head if is_map else child.start, child.end
            else:
                child.head = _GAP.match(text, position).end()  # type: ignore[union-attr]
                child.tail = position = text.index("\n", child.end - 1) + 1
            children.append(child)
        if not flow:
            return Node("map" if is_map else "list", start, position, inline=False, children=children)
        end = first.end_mark.index  # type: ignore[union-attr]
        if inner == start:  # the one pair of `[key: value]`, which has no braces to splice within
            return Node("scalar", start, children[0].end, text[start : children[0].end], properties="{")
        return Node("map" if is_map else "list", start, end, children=children, inner=inner)

    def _member(self, event: Any, depth: int) -> Node:
        text, key = self._text, self._node(event, depth)
        if key.shape == "map" and text.startswith("{{", key.start - 1):
            raise Malformed(key.start - 1, "a map cannot be a key")
        node = self._node(self._next(), depth)
        if node.start == node.end and text[node.start - 1] != ":":
            node.start = node.end = key.end
        as_written = key.shape != "scalar" or key.properties == "*" or (not key.quoted and key.value == "null")
        node.key = step(text[key.start : key.end].strip() if as_written else key.value)
        node.head, node.key_end = key.start, key.end
        return node


def _short(tag: str) -> str:
    return tag if tag.startswith("!") else tag.replace("tag:yaml.org,2002:", "!!") if "2002:" in tag else f"!<{tag}>"
