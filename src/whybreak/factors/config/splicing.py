"""Walk two files' trees side by side, and make the template whose edits lead from the good one to the bad."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from whybreak.factors.config import by_lines
from whybreak.factors.config.layout import Row, lay_out, margin, with_values_replaced
from whybreak.factors.config.matching import Match, bad_order, is_section, matched
from whybreak.factors.config.spelling import key_meaning, meaning, member_line, one_line
from whybreak.factors.config.template import Edit, Lines, Moved, Spot, Template
from whybreak.hunks import hunks_between
from whybreak.model.config import ConfigFile, Node, keys_of

_INDENTED_FORMATS = ("yaml", "json", "ini")
"""In the others, the space at the start of a line may be part of a string."""


class Splicer:
    """A list, and a subtree that one side lacks, are one edit each. `inside` takes such an edit apart."""

    def __init__(self, good: ConfigFile, bad: ConfigFile, implied: Collection[str] = ()) -> None:
        """`implied` names the sections whose header one side has no need of, since it has only sections below."""
        self._good, self._bad, self._implied = good, bad, implied
        self._deep = False
        self.edits: list[Edit] = []

    def whole_file(self) -> Template:
        assert self._good.root and self._bad.root
        return self._changed(self._good.root, self._bad.root, "", Spot(False, False, None)) or self._good.text

    def inside(self, edit: Edit) -> Template:
        assert edit.spot
        self._deep = True
        if edit.old and edit.new:
            return self._changed(edit.old, edit.new, edit.name, edit.spot) or edit.good
        return self._one_sided((edit.old, edit.new), edit.name, edit.spot)

    def _changed(self, old: Node, new: Node, name: str, spot: Spot) -> Template:
        """The template of a member that both sides have. None if it means the same on both."""
        good, bad = self._good, self._bad
        written = good.text[old.head : old.tail]
        if written == bad.text[new.head : new.tail] and (
            spot.good_has_commas or "\n" not in written[:-1] or margin(good, old, False) == margin(bad, new, False)
        ):
            return None
        same_key = key_meaning(good, old) == key_meaning(bad, new)
        same_kind = same_key and (old.shape, old.properties) == (new.shape, new.properties)
        if same_kind and old.shape != "scalar" and (old.shape != "list" or self._deep):
            return self._members(old, new, name)
        if same_kind and meaning(good, old) == meaning(bad, new):
            return None
        replacement = (
            self._with_value(old, new, spot) if same_key and old.inline and new.inline else self._member(new, spot)
        )
        is_block_of_text = same_kind and old.quoted and not old.inline
        if self._deep and is_block_of_text and written.partition("\n")[0] == replacement.partition("\n")[0]:
            return by_lines.splice(written, replacement, self.edits, singly=True, name=name)
        if self._deep and old.shape == "scalar" and self._can_hollow(new, spot):
            return self._hollow_addition(Edit(name, written, None, old, new, spot))
        return self._add(Edit(name, written, replacement, old, new, spot))

    def _members(self, old: Node, new: Node, name: str) -> Template:
        good, count = self._good, len(self.edits)
        matches = matched(good, self._bad, old, new)
        places = bad_order(matches, new)
        order = (self._add(_reordering(name, old, new, matches)), places) if places else None
        rows = list(self._rows(old, new, name, matches))
        if len(self.edits) == count:
            return None
        if not order and old.shape != "documents" and all(one and other for one, other in matches):
            return with_values_replaced(good, old, rows)
        members = lay_out(good, old, self._with_unchanged(rows, joined=not order), order)
        if isinstance(members, Lines) and not (new.children or new.inner):
            members.empty = ""
        return members

    def _rows(self, old: Node, new: Node, name: str, matches: Sequence[Match]) -> Iterator[Row]:
        """A row with no body is of a member that does not change."""
        numbers = {member: f"/{n}" for side in (old, new) for n, member in enumerate(side.children) if not member.key}
        if old.shape == "documents" and len(numbers) == 2:
            numbers = dict.fromkeys(numbers, "")
        counts = [Counter(member.key for member in side.children if member.key) for side in (old, new)]
        commas, first = (bool(old.inner), bool(new.inner)), old.children[0] if old.children else None
        for one, other in matches:
            member = one or other
            assert member
            inner = name + (member.key or numbers[member])
            if one and other:
                body = self._changed(one, other, inner, Spot(*commas, one))
            else:
                body = self._one_sided((one, other), inner, Spot(*commas, None if member.section else first))
            if isinstance(body, Edit):
                body.repeated = any(side[member.key] > 1 for side in counts)
            yield Row(one, one, body, member.section)

    def _with_unchanged(self, rows: Sequence[Row], joined: bool) -> list[Row]:
        """Give the members that do not change their text. A run of them is one row, unless members may move."""
        filled = []
        for unchanged, group in groupby(rows, key=lambda row: row.body is None):
            run = list(group)
            if not unchanged:
                filled += run
                continue
            for first, last in [(run[0].first, run[-1].last)] if joined else [(row.first, row.last) for row in run]:
                assert first and last
                filled.append(Row(first, last, self._good.text[first.head : last.tail]))
        return filled

    def _one_sided(self, match: Match, name: str, spot: Spot) -> Template:
        old, new = match
        file, node = (self._good, old) if old else (self._bad, new)
        assert node
        if is_section(match) and node.shape == "map" and node.children and name in self._implied and not self._deep:
            section = self._hollow(file, node, name, None)
            assert isinstance(section, Lines)
            section.empty = None
            return section
        if not (self._deep and self._can_hollow(node, spot)):
            written = file.text[node.head : node.tail] if old else None
            return self._add(Edit(name, written, self._member(new, spot) if new else None, old, new, spot))
        if new:
            return self._hollow_addition(Edit(name, None, None, None, new, spot))
        # Its keys come first, so that the whole is blamed only if the loss of no key is enough.
        return self._add(Edit(name, self._hollow(file, node, name, None), None, old, None, spot))

    def _can_hollow(self, node: Node, spot: Spot) -> bool:
        """An item of a list stays whole: a part of a record is seldom a valid record."""
        return bool(node.children and node.key) and spot.good_has_commas == spot.bad_has_commas

    def _hollow_addition(self, edit: Edit) -> Edit:
        """The empty map or list comes first, so that no key is blamed if its mere presence is enough."""
        new, spot = edit.new, edit.spot
        assert new and spot
        edit.shown = None, "{}" if new.shape == "map" else "[]"
        self._add(edit)
        edit.bad = Moved(self._hollow(self._bad, new, edit.name, edit), lambda t: self._moved(t, new, spot))
        return edit

    def _hollow(self, file: ConfigFile, parent: Node, name: str, within: Edit | None) -> Template:
        """A map or list of one side alone, with an edit for each member."""
        rows, has_commas = [], bool(parent.inner)
        for index, member in enumerate(parent.children):
            count, match = len(self.edits), (member, None) if file is self._good else (None, member)
            body = self._one_sided(match, name + (member.key or f"/{index}"), Spot(has_commas, has_commas, None))
            self.edits[count].within = within
            rows.append(Row(member, member, body))
        return lay_out(file, parent, rows)

    def _add(self, edit: Edit) -> Edit:
        self.edits.append(edit)
        return edit

    def _with_value(self, old: Node, new: Node, spot: Spot) -> str:
        """A member of the good file, with its key and its comment, around the bad file's value."""
        if spot.good_has_commas == spot.bad_has_commas:
            value = self._moved(self._bad.text[new.start : new.end], new, spot)
        else:
            value = one_line(self._bad, new, between_commas=spot.good_has_commas)
        return self._good.text[old.head : old.start] + value + self._good.text[old.end : old.tail]

    def _member(self, new: Node, spot: Spot) -> str:
        """A member of the bad file, written so that it can stand in the good one."""
        if spot.good_has_commas == spot.bad_has_commas:
            return self._moved(self._bad.text[new.head : new.tail], new, spot)
        line = member_line(self._bad, new, between_commas=spot.good_has_commas)
        return line if spot.good_has_commas else f"{line}\n" if new.key else f"- {line}\n"

    def _moved(self, text: str, new: Node, spot: Spot) -> str:
        """Text of the bad file with the good file's indentation."""
        if "\n" not in text:
            return text
        text = text.replace("\r\n", "\n")
        if spot.neighbour is None or self._good.format not in _INDENTED_FORMATS or "\n" not in text[:-1]:
            return text
        here, there = (
            margin(self._bad, new, spot.bad_has_commas),
            margin(self._good, spot.neighbour, spot.good_has_commas),
        )
        return text if here == there else re.sub(rf"\n[ \t]{{0,{len(here)}}}+(?=[^\n])", "\n" + there, text)


def _reordering(name: str, old: Node, new: Node, matches: Sequence[Match]) -> Edit:
    """It is shown as the keys that both sides have, from the first to the last that is out of place."""
    pairs = [(one, other) for one, other in matches if one and other]
    orders = pairs, sorted(pairs, key=lambda pair: pair[1].head)
    hunks = hunks_between(*orders)
    start, stop = hunks[0].old.start, hunks[-1].old.stop
    before, after = "…, " * (start > 0), ", …" * (stop < len(pairs))
    good, bad = (", ".join(".".join(keys_of(one.key)) for one, _ in order[start:stop]) for order in orders)
    return Edit(name, None, None, old, new, shown=(f"order: {before}{good}{after}", f"order: {before}{bad}{after}"))
