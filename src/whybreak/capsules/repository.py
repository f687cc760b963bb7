"""Record a working tree: its commit, its uncommitted edits and the names of its untracked files."""

import re
from collections.abc import Iterator
from pathlib import Path

from whybreak.capsules.fields import fitting
from whybreak.capsules.privacy import Privacy, Private
from whybreak.factors.config.values import in_edited_lines
from whybreak.git import git, head_of
from whybreak.model.capsule import AN_EDIT, Edit, FilePath, Hunk, LeftOut, Repository

MOST_EDITED_BYTES = 2**20
MOST_UNTRACKED = 1000
_DIFF = "-c core.bigFileThreshold=16m diff-index HEAD -z --numstat --patch --unified=0 --diff-filter=ADM --".split()
"""Unlike `git diff`, it never writes the index, and a file that is encrypted in the repository stays binary."""
_MODE = re.compile(r"^(old|new|new file|deleted file|index \S+)(?: mode)? (\d{6})$", re.MULTILINE)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? .*\n((?:[-+ \\].*\n)*)", re.MULTILINE)
_LINE = re.compile(r".*\n|.+")
_TRUE = (b"true", b"yes", b"on", b"1")
_FILE_MODES = {"100644", "100755"}


def record_repository(
    project: Path, own_file: Path | None, privacy: Privacy, left_out: list[LeftOut]
) -> Repository | None:
    """None outside a git repository, and in one with no commit."""
    if (commit := head_of(project)) is None:
        return None
    edits, room, patches = {}, MOST_EDITED_BYTES, list(_patches(project))
    # A secret that is plain to see in one hunk may stand bare in another, or in the command's output.
    values = (one for path, patch in patches if len(patch) <= room for one in _values_in(project / path, patch))
    privacy.redactor.learn((name, privacy.portable(value)) for name, value in values)
    for path, patch in patches:
        try:
            if len(patch) > room:
                raise Private("the edit is too large")
            privacy.exact(fitting(path, FilePath, "such a file name"))
            edit = _edit(path, patch, privacy, left_out)
            if edit and not (edit.state == "deleted" and (project / path).is_file()):  # as after `git rm --cached`
                edits[path], room = edit, room - len(patch)
        except Private as why:
            left_out.append(LeftOut(privacy.shown(path), f"{AN_EDIT}: {why}"))
    for path in _names(git(project, *"diff-index HEAD -z --name-only --diff-filter=T --".split())):
        left_out.append(LeftOut(privacy.shown(path), f"{AN_EDIT}: it is to a link or a submodule"))
    if git(project, *"config --default=false core.autocrlf".split()).strip().lower() in _TRUE:
        left_out.append(LeftOut("line ends", "core.autocrlf gave the files there CRLF, which a replay does not"))
    others = git(project, *"ls-files -z --others --exclude-standard --directory --no-empty-directory".split())
    untracked = [name for name in _names(others) if project / name != own_file]
    if more := untracked[MOST_UNTRACKED:]:
        left_out.append(LeftOut(f"{len(more):,} more untracked files", "there are too many to name"))
    return Repository(commit, edits, tuple(map(privacy.shown, untracked[:MOST_UNTRACKED])))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _names(listing: bytes) -> list[str]:
    return _text(listing).split("\0")[:-1]


def _patches(project: Path) -> Iterator[tuple[str, str]]:
    """Each edited path, with its patch. git lists them, and then gives them in order."""
    listing, _, patches = _text(git(project, *_DIFF)).partition("\0\0")
    entries = filter(None, listing.split("\0"))
    sections = re.split(r"(?m)^diff --git ", patches)[1:]
    return zip((entry.split("\t", 2)[2] for entry in entries), sections, strict=True)


def _values_in(file: Path, patch: str) -> Iterator[tuple[str, str]]:
    """What a patch holds, under the names that it has in the whole file, before the edit and after."""
    yield "", patch
    hunks = list(_hunks(patch))
    if not hunks or file.is_symlink() or not file.is_file() or file.stat().st_size > MOST_EDITED_BYTES:
        return
    new = _LINE.findall(_text(file.read_bytes()))
    old, position = list[str](), 0
    for hunk in hunks:
        kept = hunk.line - 1 - len(old)
        old += [*new[position : position + kept], *hunk.removed]
        position += kept + len(hunk.added)
    for lines, changed in ((old + new[position:], (h.removed for h in hunks)), (new, (h.added for h in hunks))):
        yield from in_edited_lines(file, "".join(lines), "".join(map("".join, changed)))


def _edit(path: str, patch: str, privacy: Privacy, left_out: list[LeftOut]) -> Edit | None:
    modes = dict(_MODE.findall(patch))
    if not _FILE_MODES.issuperset(modes.values()):
        raise Private("it is to a link or a submodule")
    if "deleted file" in modes:
        return Edit("deleted")
    if re.search(r"(?m)^Binary files ", patch):
        raise Private("the file is binary")
    hunks = []
    for hunk in _hunks(patch):
        try:
            hunks.append(_public(hunk, privacy))
        except Private as why:
            if "new file" in modes:
                raise
            left_out.append(LeftOut(f"{path}:{hunk.line}", f"{AN_EDIT}: {why}"))
    if "new file" in modes:
        return Edit("added", tuple(hunks), modes["new file"] == "100755" or None)
    executable = modes["new"] == "100755" if "new" in modes else None
    return Edit("changed", tuple(hunks), executable) if hunks or executable is not None else None


def _hunks(patch: str) -> Iterator[Hunk]:
    for start, count, body in _HUNK.findall(patch):
        lines = re.findall(r"([-+ ])(.*)(\n)(\\.*\n)?", body)
        removed, added = (
            tuple(text + end * (not no_end) for sign, text, end, no_end in lines if sign != other) for other in "+-"
        )
        yield Hunk(int(start) + (count == "0"), removed, added)  # an empty range is named by the line before it


def _public(hunk: Hunk, privacy: Privacy) -> Hunk:
    """A secret may span lines, so each side is judged whole."""
    whole = ("".join(lines) for lines in (hunk.removed, hunk.added))
    removed, added = (tuple(_LINE.findall(privacy.exact(text))) for text in whole)
    return fitting(Hunk(hunk.line, removed, added), Hunk, "so long a line")
