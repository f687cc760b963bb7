"""The good file's own text, with a hole wherever the bad file differs.

Filling it with no edit chosen gives the good text back. The cost is that of the edits, not of the file.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from whybreak.model.config import Node

Template: TypeAlias = "str | Hole | None"
"""None is a member that is absent."""
Chosen: TypeAlias = "Mapping[Edit, Template]"
"""For each edit that is applied, what stands in its place: its bad side, or only a part of that."""


class Hole:
    def fill(self, chosen: Chosen) -> str | None:
        raise NotImplementedError


def fill(template: Template, chosen: Chosen) -> str | None:
    return template if template is None or isinstance(template, str) else template.fill(chosen)


@dataclass(eq=False)
class Edit(Hole):
    """One member that is changed, added or removed, one hunk of lines, or the order of one map's keys."""

    name: str
    good: Template
    bad: Template
    old: Node | None = None
    new: Node | None = None
    spot: "Spot | None" = None
    """None for an order or a hunk."""
    within: "Edit | None" = None
    """The added map or list that must be there for this edit to show."""
    shown: tuple[str | None, str | None] | None = None
    """How it is reported, where its nodes do not say."""
    repeated: bool = False
    """Whether either side has its key more than once."""

    def fill(self, chosen: Chosen) -> str | None:
        side = chosen.get(self, self.good)
        return side if side is None or isinstance(side, str) else side.fill(chosen)


class Spot(NamedTuple):
    """Where a member of the bad file is to go."""

    good_has_commas: bool
    bad_has_commas: bool
    neighbour: Node | None
    """A member of the good file whose indentation it takes."""


@dataclass
class Text(Hole):
    parts: Sequence[Template]

    def fill(self, chosen: Chosen) -> str:
        return "".join([part if isinstance(part, str) else fill(part, chosen) or "" for part in self.parts])


@dataclass
class Moved(Hole):
    """A part of the bad file that is fitted to the good one once it is filled."""

    inner: Template
    fit: Callable[[str], str]

    def fill(self, chosen: Chosen) -> str:
        return self.fit(fill(self.inner, chosen) or "")


class Slot(NamedTuple):
    """The place of a member, or of a run of members that never change."""

    lead: str
    """The comments and blank lines before it, which stay if it goes."""
    body: Template
    indent: str = ""
    before_comma: str = ""
    after_comma: str = ""


@dataclass
class Members(Hole):
    """A map or a list. Its members may come, go and change places."""

    opening: str
    slots: Sequence[Slot]
    closing: str
    order: tuple[Edit, Sequence[int]] | None
    """The edit that reorders the members, and the slots in the bad file's order."""

    def bodies(self, chosen: Chosen) -> list[str | None]:
        bodies = [fill(slot.body, chosen) for slot in self.slots]
        if self.order is None or self.order[0] not in chosen:
            return bodies
        moved = iter([bodies[index] for index in self.order[1] if bodies[index] is not None])
        return [None if body is None else next(moved) for body in bodies]


@dataclass
class Lines(Members):
    """Members that each have lines of their own."""

    empty: str | None = ""
    """What is written for no members, since YAML would read nothing as null. None takes the opening away too."""

    def fill(self, chosen: Chosen) -> str | None:
        bodies = self.bodies(chosen)
        parts = [
            slot.lead if body is None else f"{slot.lead}{slot.indent}{body}"
            for slot, body in zip(self.slots, bodies, strict=True)
        ]
        if bodies.count(None) == len(bodies):
            if self.empty is None:
                return None
            parts.insert(0, self.empty)
        inside = "".join(parts)
        # After a dash, the first member is on the opening's line.
        return f"{self.opening}{inside.lstrip(' ') if self.opening.endswith(' ') else inside}{self.closing}"


@dataclass
class Documents(Members):
    """Only the first of YAML's documents can do without `---`."""

    def fill(self, chosen: Chosen) -> str:
        parts, first = [self.opening], True
        for slot, body in zip(self.slots, self.bodies(chosen), strict=True):
            parts += [
                slot.lead,
                "---\n" if body and not first and not body.startswith(("---", "%")) else "",
                body or "",
            ]
            first = first and not body
        return "".join([*parts, self.closing])


@dataclass
class Commas(Members):
    """Members between brackets."""

    first_lead: str | None = None
    """The spaces after the opening bracket, if a member follows on that line."""
    trailing_comma: bool = False

    def fill(self, chosen: Chosen) -> str:
        bodies = self.bodies(chosen)
        present = [index for index, body in enumerate(bodies) if body is not None]
        parts, in_comment = [self.opening], False

        def add(text: str) -> None:
            parts.append(f"\n{text}" if in_comment and not text.lstrip(" \t\r").startswith("\n") else text)

        for index, (slot, body) in enumerate(zip(self.slots, bodies, strict=True)):
            if body is not None:
                is_first = index == present[0] and not slot.lead.strip(" ")
                add(self.first_lead if is_first and self.first_lead is not None else slot.lead)
                comma = "," if index < present[-1] or self.trailing_comma else ""
                parts += [body, slot.before_comma, comma, slot.after_comma]
                in_comment = bool(slot.after_comma)
            elif comments := slot.lead.rstrip():
                add(comments)
                in_comment = True
        add(self.closing)
        return "".join(parts)
