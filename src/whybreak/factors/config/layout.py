"""Cut a map or a list into the slots of its members, keeping every character between them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from whybreak.factors.config.template import Commas, Documents, Edit, Lines, Members, Slot, Template, Text
from whybreak.model.config import ConfigFile, Node

_COMMENT = r"(?://.*+|#.*+|/\*(?s:.*?)\*/)"
_AFTER_MEMBER = re.compile(rf"(?:((?>\s++|{_COMMENT})*+)(,))?((?>[ \t]*+{_COMMENT})++[ \t\r]*+(?=\n))?")
Order = tuple[Edit, Sequence[int]] | None


class Row(NamedTuple):
    """Some of a file's members, from the first to the last. Neither is given for one that is new to the file."""

    first: Node | None
    last: Node | None
    body: Template
    section: bool = False


def margin(file: ConfigFile, member: Node, has_commas: bool) -> str:
    """The indentation that a member's further lines are measured from."""
    before = file.text[file.line_start(member.head) : member.head]
    blank = before[: len(before) - len(before.lstrip())]
    return blank if has_commas or blank == before else " " * len(before)


def with_values_replaced(file: ConfigFile, parent: Node, rows: Sequence[Row]) -> Text:
    """Where no member comes, goes or moves, there is no need of slots, and the holes lie in one flat list."""
    parts: list[Template] = []
    position = parent.head
    for member, _, body, _ in rows:
        if member and body is not None:
            parts += [file.text[position : member.head], *(body.parts if isinstance(body, Text) else [body])]
            position = member.tail
    return Text([*parts, file.text[position : parent.tail]])


def lay_out(file: ConfigFile, parent: Node, rows: Sequence[Row], order: Order = None) -> Members:
    return (_commas if parent.inner else _lines)(file, parent, rows, order)


def _lines(file: ConfigFile, parent: Node, rows: Sequence[Row], order: Order) -> Members:
    text, position, indent = file.text, parent.tail, ""
    if parent.children:
        first = parent.children[0]
        start, indent = max(file.line_start(first.head), parent.head), margin(file, first, False)
        position = first.head if text[start : first.head].strip() else start
    opening, slots = text[parent.head : position], []
    for row in rows:
        if row.first and row.last:
            start = max(file.line_start(row.first.head), position)
            own = margin(file, row.first, False) if row.first.head > parent.head else ""
            slots.append(Slot(text[position:start], row.body, own))
            position = row.last.tail
        else:
            slots.append(Slot("", row.body, "\n" if row.section else indent))
    closing = text[position : parent.tail]
    if parent.shape == "documents":
        return Documents(opening, slots, closing, order)
    brackets = "{}" if parent.shape == "map" else "[]"
    empty = f"{indent}  {brackets}\n" if file.format == "yaml" and parent.children else ""
    return Lines(opening, slots, closing, order, empty)


def _commas(file: ConfigFile, parent: Node, rows: Sequence[Row], order: Order) -> Members:
    text, position, usual = file.text, parent.inner, _usual_lead(file, parent)
    slots, first_lead, comma = [], None if parent.children else "", ""
    for row in rows:
        if not (row.first and row.last):
            slots.append(Slot(usual, row.body))
            continue
        lead = text[position : row.first.head]
        if position == parent.inner and not lead.strip(" "):
            first_lead, lead = lead, " " if "\n" in usual else usual
        after = _AFTER_MEMBER.match(text, row.last.tail)
        assert after
        before_comma, comma, after_comma = after.groups("")
        slots.append(Slot(lead, row.body, "", before_comma, after_comma))
        position = after.end()
    return Commas(text[parent.head : parent.inner], slots, text[position : parent.tail], order, first_lead, bool(comma))


def _usual_lead(file: ConfigFile, parent: Node) -> str:
    """What sets the last member apart from the one before."""
    if not parent.children:
        return " "
    *others, last = parent.children[-2:]
    gap = file.text[others[0].tail if others else parent.inner : last.head]
    return "\n" + margin(file, last, True) if "\n" in gap else "" if gap == "," else " "
