"""YAML, from libyaml's events. Nothing is constructed and no alias is expanded, so tags never run code."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import yaml

from whybreak.model.config import Node, step
from whybreak.sources.config.syntax import MOST_DEPTH, MOST_EXPANDED, Malformed, Refused, too_deep

_NULL = frozenset({"", "~", "null", "Null", "NULL"})
_GAP = re.compile(r"(?>\s++|#.*+)*+")
_COMMENT = re.compile(r"^([ \t]*)#.*\n", re.MULTILINE)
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
        self._written += 1
        if kind is yaml.ScalarEvent and not (event.anchor or event.tag):  # nearly every value
            return self._scalar(event, start)
        anchor, before = event.anchor, self._written + self._expanded - 1
        if anchor:
            self._references.append((start, f"&{anchor}"))
            self._sizes[anchor] = MOST_EXPANDED + 1
        if kind is yaml.ScalarEvent:
            node = self._scalar(event, start)
        elif depth == MOST_DEPTH:
            raise too_deep(start)
        else:
            node = (self._flow if event.flow_style else self._block)(event, start, depth + 1)
        if anchor or event.tag:
            node.properties = " ".join(filter(None, [anchor and f"&{anchor}", event.tag and _short(event.tag)]))
            self._sizes |= {anchor: self._written + self._expanded - before} if anchor else {}
        return node

    def _alias(self, anchor: str, start: int, end: int) -> Node:
        if anchor not in self._sizes:
            raise Malformed(start, "this alias has no anchor before it")  # it may be an unquoted password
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

    def _block(self, event: Any, start: int, depth: int) -> Node:
        text, head = self._text, event.end_mark.index
        is_map = type(event) is yaml.MappingStartEvent
        read, closing = (self._member, yaml.MappingEndEvent) if is_map else (self._node, yaml.SequenceEndEvent)
        # The first event of a list that is not indented ends after its dash.
        head, tail, children = head if is_map or text[head] == "-" else head - 1, head, []
        while type(first := self._next()) is not closing:
            children.append(child := read(first, depth))
            if head > child.start:
                raise Malformed(child.start, "a lone CR, U+0085 or U+2028 ends the line before this")
            tail = text.index("\n", child.end - 1) + 1
            child.head, head = head, _GAP.match(text, tail).end()  # type: ignore[union-attr]
            child.tail = tail = self._after_comments(child.head, tail, head) if "#" in text[tail:head] else tail
        return Node("map" if is_map else "list", start, tail, inline=False, children=children)

    def _after_comments(self, head: int, tail: int, stop: int) -> int:
        """Comments indented below a member go with it. Left behind, they might become part of a block of text."""
        column = head - self._text.rfind("\n", 0, head) - 1
        deeper = takewhile(lambda comment: len(comment[1]) > column, _COMMENT.finditer(self._text, tail, stop))
        return max((comment.end() for comment in deeper), default=tail)

    def _flow(self, event: Any, start: int, depth: int) -> Node:
        is_map, inner, children = type(event) is yaml.MappingStartEvent, event.end_mark.index, []
        read, closing = (self._member, yaml.MappingEndEvent) if is_map else (self._node, yaml.SequenceEndEvent)
        while type(first := self._next()) is not closing:
            children.append(child := read(first, depth))
            child.head, child.tail = child.head if is_map else child.start, child.end
        if inner == start:  # the one pair of `[key: value]`, which has no braces to splice within
            return Node("scalar", start, children[0].end, self._text[start : children[0].end], properties="{")
        end = first.end_mark.index  # type: ignore[union-attr]
        return Node("map" if is_map else "list", start, end, children=children, inner=inner)

    def _member(self, event: Any, depth: int) -> Node:
        kind = type(event)
        if kind is yaml.ScalarEvent and not event.anchor and event.value not in _NULL:  # nearly every key
            key, head, key_end = step(event.value), event.start_mark.index, event.end_mark.index
        else:
            key, head, key_end = self._odd_key(event, depth)
        node = self._node(self._next(), depth)
        if node.start == node.end and self._text[node.start - 1] != ":":
            node.start = node.end = key_end
        node.key, node.head, node.key_end = key, head, key_end
        return node

    def _odd_key(self, event: Any, depth: int) -> tuple[str, int, int]:
        """One that is no string is named as it is written."""
        key = self._node(event, depth)
        if key.shape == "map" and self._text.startswith("{{", key.start - 1):
            raise Malformed(key.start - 1, "a map cannot be a key")
        is_string = key.shape == "scalar" and key.properties != "*" and (key.quoted or key.value != "null")
        return step(key.value if is_string else self._text[key.start : key.end].strip()), key.start, key.end


def _short(tag: str) -> str:
    return tag if tag.startswith("!") else tag.replace("tag:yaml.org,2002:", "!!") if "2002:" in tag else f"!<{tag}>"
