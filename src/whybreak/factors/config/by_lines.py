"""The template of a text that has no tree: an edit for each hunk of lines."""

from whybreak.factors.config.template import Edit, Template, Text
from whybreak.hunks import LineEdit


def splice(good: str, bad: str, edits: list[Edit], *, singly: bool = False, name: str | None = None) -> Template:
    """The edits are added to `edits`, named by their lines or else by `name`. Line ends are not compared."""
    lines = LineEdit(*(text.replace("\r\n", "\n").encode("utf-8", "surrogateescape") for text in (good, bad)))
    written = good.encode("utf-8", "surrogateescape").splitlines(keepends=True)

    def text_of(some: list[bytes]) -> str:
        return b"".join(some).decode("utf-8", "surrogateescape")

    parts: list[Template] = []
    position = 0
    for hunk in (line for whole in lines.hunks for line in whole.singly()) if singly else lines.hunks:
        old, new = text_of(written[hunk.old.start : hunk.old.stop]), text_of(lines.new[hunk.new.start : hunk.new.stop])
        edits.append(Edit(lines.where(hunk) if name is None else name, old, new, shown=lines.sides(hunk)))
        parts += [text_of(written[position : hunk.old.start]), edits[-1]]
        position = hunk.old.stop
    return Text([*parts, text_of(written[position:])])


def label(line: Edit) -> str:
    assert line.shown
    old, new = (side and (side.strip() or side) for side in line.shown)
    return f"without {old or 'a blank line'}" if new is None else new or "a blank line"
