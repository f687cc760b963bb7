"""The named values of a config file, so that its secrets and its remote services are known."""

import re
from collections.abc import Iterator, Sequence

from whybreak.factors.config.settings import Setting
from whybreak.factors.config.spelling import leaves
from whybreak.model.config import ConfigFile
from whybreak.report.secrets import names_a_secret

_IN_A_LINE = re.compile(
    r"""(?<![\w.-])([A-Za-z][\w.-]{1,80})["']?(?:>|[ \t]*[:=]+>?[ \t]*|[ \t]+)"""
    r"""(?=(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|([^\s<;,]{1,500})))"""
)


def in_lines(text: str) -> Iterator[tuple[str, str]]:
    """Any word may name what follows it: `requirepass x`, `<password>x`, `token: "x"`."""
    return ((found[1], found[found.lastindex or 0]) for found in _IN_A_LINE.finditer(text))


def in_file(
    file: ConfigFile, changed: Sequence[Setting] | None, side: int, *, by_lines: bool
) -> Iterator[tuple[str, str]]:
    """Given the settings that changed, values that are never shown are left out unless their name is a secret's."""
    if by_lines or file.root is None:
        shown = (edit.shown[side] or "" for setting in changed or () for edit in setting.edits if edit.shown)
        yield from in_lines(file.text if changed is None else "\n".join(shown))
        return
    documents = file.root.children if file.root.shape == "documents" else [file.root]
    edits = [edit for setting in changed or () for edit in setting.edits if edit.spot]
    shown_leaves = {leaf for edit in edits if (node := (edit.old, edit.new)[side]) for _, leaf in leaves(node, "")}
    for document in documents:
        is_secret = any((child.key, child.value) == ("/kind", "Secret") for child in document.children)
        for name, leaf in leaves(document, ""):
            if is_secret and name.startswith("/data/"):
                name = "/secrets/value"
            if changed is None or leaf in shown_leaves or names_a_secret(name.rpartition("/")[2]):
                yield name, leaf.value.strip("\"'") if file.format in ("ini", "dotenv-file") else leaf.value
                if leaf.quoted and leaf.inline and (written := file.text[leaf.start + 1 : leaf.end - 1]) != leaf.value:
                    yield name, written
                if leaf.value.count("\n") > 1:
                    yield from in_lines(leaf.value)
