"""Uncommitted edits as differences: file by file, and within a file by hunk."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from whybreak.capsules.spelling import unspell
from whybreak.errors import InputError
from whybreak.factors.factor import Context, Factor
from whybreak.hunks import LineEdit
from whybreak.model.capsule import Edit
from whybreak.model.difference import Difference, Pieces
from whybreak.model.file import Edits
from whybreak.model.plan import Plan
from whybreak.model.report import Change
from whybreak.model.setup import Pair


class State(NamedTuple):
    """A file as a trial gets it."""

    content: bytes | None
    executable: bool | None


def compare(pairs: Sequence[Pair[Edits]], context: Context) -> Factor:
    (pair,) = pairs
    return FileFactor(*(dict(side.files) if side else {} for side in (pair.good, pair.bad)), context=context)


class FileFactor(Factor):
    def __init__(self, good: dict[str, Edit], bad: dict[str, Edit], *, context: Context) -> None:
        self._context = context
        paths = sorted({*good, *bad})
        # `diff` may be run outside a clone, and needs no file.
        states = {p: [self._state(p, side) for side in (good, bad)] for p in paths if context.site}
        self._good = {path: both[0] for path, both in states.items()}
        self._edited = list(good)
        folder = context.folder.relative_to(context.project)
        if (
            context.site
            and not (context.source / folder).is_dir()
            and not any(folder in Path(p).parents for p in paths)
        ):
            raise InputError(f"The working folder {folder} is not in the capsule's commit. Name another with --cwd.")
        self.differences = [
            Difference(
                f"file:{path}",
                Change("file", path, _summary(good.get(path), bad.get(path)), _summary(bad.get(path), good.get(path))),
                payload=states[path][1] if states else None,
            )
            for path in paths
            if good.get(path) != bad.get(path)
        ]

    def _state(self, path: str, side: dict[str, Edit]) -> State:
        edit = side.get(path)
        source = self._context.source.resolve()
        file = source / path
        if file.parent.resolve() != file.parent or (file.is_symlink() and (not edit or edit.state != "deleted")):
            raise InputError(f"The capsule edits {path}, which is reached through a link. Such an edit is never made.")
        committed = file.read_bytes() if file.is_file() and not file.is_symlink() else None
        if edit is None or edit.state == "deleted":
            return State(None if edit else committed, None)
        blocked = any(p.is_file() and p.relative_to(source).as_posix() not in side for p in file.parents)
        if (committed is None) != (edit.state == "added") or blocked:
            raise _misfit(path)
        lines = re.findall(rb".*\n|.+", committed or b"")
        for hunk in reversed(edit.hunks):
            span = slice(hunk.line - 1, hunk.line - 1 + len(hunk.removed))
            if span.stop > len(lines) or not all(map(_same_line, hunk.removed, lines[span])):
                raise _misfit(path)
            lines[span] = map(self._bytes, hunk.added)
        return State(b"".join(lines), edit.executable)

    def _bytes(self, line: str) -> bytes:
        text = unspell(line, project=str(self._context.project), home=str(Path.home()))
        return text.encode("utf-8", "surrogateescape")

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        states = {path: self._good[path] for path in self._edited} | {d.change.name: _bad(d) for d in chosen}
        return plan.adding(
            files={path: state.content for path, state in states.items()},
            executable={path: state.executable for path, state in states.items() if state.executable is not None},
        )

    def split(self, difference: Difference) -> Pieces | None:
        old, new = self._good[difference.change.name], _bad(difference)
        if old.content is None or new.content is None:
            return None
        edit = LineEdit(old.content, new.content)
        labels = [edit.label(hunk) for hunk in edit.hunks] + ["its mode"] * (old.executable != new.executable)

        def apply(chosen: Sequence[int]) -> Difference:
            content = edit.mix(edit.hunks[index] for index in chosen if index < len(edit.hunks))
            return replace(difference, payload=State(content, (new if len(edit.hunks) in chosen else old).executable))

        return Pieces(labels, apply) if labels else None


def _bad(difference: Difference) -> State:
    assert isinstance(difference.payload, State)
    return difference.payload


def _same_line(spelled: str, committed: bytes) -> bool:
    """A line with a placeholder named the reporter's folders, and a checkout may have other line ends."""
    text = unspell(spelled)
    return "\0" in text or text.encode("utf-8", "surrogateescape").rstrip(b"\r\n") == committed.rstrip(b"\r\n")


def _misfit(path: str) -> InputError:
    return InputError(f"The capsule's edit of {path} does not fit that file at its commit. Ask for a fresh capture.")


def _summary(edit: Edit | None, other: Edit | None) -> str | None:
    if edit is None:
        return None if other and other.state == "added" else "as committed"
    if edit.state == "deleted":
        return None
    added, removed = (sum(len(getattr(hunk, side)) for hunk in edit.hunks) for side in ("added", "removed"))
    mode = {None: [], True: ["executable"], False: ["not executable"]}[edit.executable]
    return ", ".join([f"{edit.state} (+{added} −{removed})"] * bool(edit.hunks or not mode) + mode)
