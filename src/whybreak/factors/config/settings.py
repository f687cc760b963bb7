"""The settings in which two files differ, and any mix of them as text."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from whybreak.factors.config import anchors, by_lines, tables
from whybreak.factors.config.spelling import meaning, member_line, one_line
from whybreak.factors.config.splicing import Splicer
from whybreak.factors.config.template import Chosen, Edit, Template, fill
from whybreak.model.config import ConfigFile, Node, keys_of
from whybreak.sources.config import parse
from whybreak.sources.config.syntax import Refused

MOST_PIECES = 20_000


@dataclass
class Setting:
    name: str
    edits: Sequence[Edit]
    key: str = ""
    """The name, made unique: a key may repeat, and a map's order is a setting of its own."""
    requires: Sequence["Setting"] = field(default=(), repr=False)

    @property
    def is_order(self) -> bool:
        return self.edits[0].spot is None and self.edits[0].old is not None

    @property
    def is_blank(self) -> bool:
        first = self.edits[0]
        return not (first.old or first.new or f"{first.good}{first.bad}".strip())

    @cached_property
    def whole(self) -> Chosen:
        return {edit: edit.bad for edit in self.edits}


class Settings:
    """Two files are compared by their trees if both have one, and otherwise by lines."""

    def __init__(self, good: ConfigFile, bad: ConfigFile) -> None:
        self.good, self.bad = good, bad
        self.by_lines = good.root is None or bad.root is None
        groups = self._splice()
        if any(tables.is_spelled_two_ways(name, edits) for name, edits in groups):
            self.bad = tables.respelled(good, bad)
            groups = self._splice()
        found = [Setting(name, edits) for name, edits in groups]
        self.all = [setting for setting in found if not setting.is_blank]
        self.blank = [setting for setting in found if setting.is_blank]
        """Hunks of blank lines, which count as layout."""
        seen, owners = Counter[str](), {edit: setting for setting in self.all for edit in setting.edits}
        for setting in self.all:
            seen[key := setting.name + " order" * setting.is_order] += 1
            setting.key = f"{key} {seen[key]}"
        for edit, others in anchors.requirements(good, bad, [] if self.by_lines else list(owners)).items():
            owners[edit].requires = [owners[other] for other in others]

    def _splice(self) -> list[tuple[str, list[Edit]]]:
        good, bad, is_toml = self.good, self.bad, self.good.format == "toml" and not self.by_lines
        splicer = Splicer(good, bad, tables.implied(good, bad) if is_toml else ())
        self._template = by_lines.splice(good.text, bad.text, splicer.edits) if self.by_lines else splicer.whole_file()
        return tables.gathered(good, bad, splicer.edits) if is_toml else [(e.name, [e]) for e in splicer.edits]

    def text(self, chosen: Chosen) -> str:
        return fill(self._template, chosen) or ""

    def text_with(self, settings: Iterable[Setting]) -> str:
        return self.text({edit: edit.bad for setting in settings for edit in setting.edits})

    def lead_to_the_bad_file(self) -> bool:
        """Whether the good file with every setting changed really means what the bad file means."""
        text = self.text_with(self.all)
        if self.by_lines or text == self.bad.text:
            return True
        try:
            root = parse(text, self.good.format)
        except Refused:
            return False
        if self.good.format == "toml":
            return tables.data_of(text) == tables.data_of(self.bad.text)
        assert self.bad.root
        return meaning(replace(self.good, text=text), root) == meaning(self.bad, self.bad.root)

    def shown(self, setting: Setting) -> tuple[str | None, str | None]:
        """Both sides as they are written, so that `8080` and `"8080"` are seen to differ."""
        first = setting.edits[0]
        if first.shown:
            return first.shown
        good, bad = self._side(setting, self.good), self._side(setting, self.bad)
        if good == bad:
            good, bad = (
                "".join(file.text[node.head : node.tail] for _, node in self._nodes(setting, file)).rstrip("\r\n")
                for file in (self.good, self.bad)
            )
        return good, bad

    def remark(self, setting: Setting) -> str | None:
        first = setting.edits[0]
        remarks = [self._resource_of(first), "This key is repeated." * first.repeated]
        return " ".join(filter(None, remarks)) or None

    def _resource_of(self, edit: Edit) -> str | None:
        """A document's number says little, and may be another in the other file."""
        root, node = (self.bad.root, edit.new) if edit.new else (self.good.root, edit.old)
        if not (root and node) or root.shape != "documents" or len(root.children) < 2:
            return None
        document = root.children[max(bisect_right(root.children, node.start, key=lambda one: one.start) - 1, 0)]
        fields = {child.key: child for child in document.children}
        names = [child.value for child in fields.get("/metadata", document).children if child.key == "/name"]
        return f"In the {fields['/kind'].value} {names[0]}." if names and "/kind" in fields else None

    def _nodes(self, setting: Setting, file: ConfigFile) -> list[tuple[str, Node]]:
        """One side of a setting's edits, each with its dotted key if they were gathered under a table's name."""
        nodes = ((edit.name, edit.old if file is self.good else edit.new) for edit in setting.edits)
        return [(".".join(keys_of(name.removeprefix(setting.name))), node) for name, node in nodes if node]

    def _side(self, setting: Setting, file: ConfigFile) -> str | None:
        found = self._nodes(setting, file)
        if len(found) == 1 and not found[0][0]:
            return one_line(file, found[0][1])
        lines = [
            line
            for key, node in found
            for line in ([f"{key} = {one_line(file, node)}"] if key else [member_line(file, c) for c in node.children])
        ]
        return f"{{{', '.join(lines)}}}" if found else None

    def pieces(self, setting: Setting) -> tuple[list[str], Callable[[Sequence[int]], Chosen]] | None:
        """The labels of what lies inside a setting, and a function that changes only some of that."""
        splicer, inner = Splicer(self.good, self.bad), dict[Edit, Template]()
        if setting.is_order or tables.is_rewritten(setting.edits):
            return None
        for edit in setting.edits:
            if edit.spot:
                inner[edit] = splicer.inside(edit)
            else:
                inner[edit] = by_lines.splice(str(edit.good), str(edit.bad), splicer.edits, singly=True)
        found = splicer.edits
        is_itself = len(found) == 1 and (self.by_lines or (found[0].name == setting.name and found[0].spot))
        if is_itself or len(found) > MOST_PIECES:
            return None

        def apply(indices: Sequence[int]) -> Chosen:
            chosen: dict[Edit, Template] = {}
            for index in indices:
                piece: Edit | None = found[index]
                while piece:
                    chosen[piece], piece = piece.bad, piece.within
            return {edit: fill(template, chosen) for edit, template in inner.items()}

        return [self._label(setting, piece) for piece in found], apply

    def _label(self, setting: Setting, piece: Edit) -> str:
        """An item of the setting's own list, or a line, is shown alone. Anything deeper has its pointer."""
        good, bad = self.shown(Setting(piece.name, [piece]))
        node = piece.new or piece.old
        if node is None:
            return by_lines.label(piece)
        if not node.key and piece.spot and piece.name.rpartition("/")[0] == setting.name:
            return f"without {good}" if bad is None else bad
        return f"{piece.name}: {bad}" if bad is not None else f"without {piece.name}" + f": {good}" * (not node.key)
