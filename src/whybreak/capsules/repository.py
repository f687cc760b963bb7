"""Record a working tree: its commit, its uncommitted edits and the names of its untracked files."""

import re
from collections.abc import Iterator
from pathlib import Path

from whybreak.capsules.fields import fitting
from whybreak.capsules.privacy import Privacy, Private
from whybreak.git import git, head_of
from whybreak.model.capsule import Edit, FilePath, Hunk, LeftOut, Repository

MOST_EDITED_BYTES = 2**20
MOST_UNTRACKED = 1000
_DIFF = """
    --no-optional-locks -c core.bigFileThreshold=16m diff HEAD --raw -z --patch --unified=0 --inter-hunk-context=0
    --no-renames --no-color --no-ext-diff --no-textconv --submodule=short --diff-filter=ADM --
    """.split()
"""Whatever the user's config says. Without textconv, a file that is encrypted in the repository stays binary."""
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? .*\n((?:[-+ \\].*\n)*)", re.MULTILINE)
_FILE_MODES = {"000000", "100644", "100755"}


def record_repository(
    project: Path, own_file: Path | None, privacy: Privacy, left_out: list[LeftOut]
) -> Repository | None:
    """None outside a git repository, and in one with no commit."""
    if (commit := head_of(project)) is None:
        return None
    edits, room = {}, MOST_EDITED_BYTES
    for path, modes, patch in _patches(project):
        try:
            if len(patch) > room:
                raise Private("the edit is too large")
            privacy.exact(fitting(path, FilePath, "such a file name"))
            if edit := _edit(path, modes, patch, privacy, left_out):
                edits[path], room = edit, room - len(patch)
        except Private as why:
            left_out.append(LeftOut(privacy.shown(path), f"uncommitted edit: {why}"))
    for path in _names(git(project, *"--no-optional-locks diff HEAD -z --name-only --diff-filter=T --".split())):
        left_out.append(LeftOut(privacy.shown(path), "uncommitted edit: it is to a link or a submodule"))
    others = git(project, *"ls-files -z --others --exclude-standard --directory --no-empty-directory".split())
    untracked = [name for name in _names(others) if project / name != own_file]
    if more := untracked[MOST_UNTRACKED:]:
        left_out.append(LeftOut(f"{len(more):,} more untracked files", "there are too many to name"))
    return Repository(commit, edits, tuple(map(privacy.shown, untracked[:MOST_UNTRACKED])))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _names(listing: bytes) -> list[str]:
    return _text(listing).split("\0")[:-1]


def _patches(project: Path) -> Iterator[tuple[str, list[str], str]]:
    """Each edited path, with its old and new modes and its patch. git lists them, and then gives them in order."""
    listing, _, patches = _text(git(project, *_DIFF)).partition("\0\0")
    entries = listing.split("\0") if listing else []
    sections = re.split(r"(?m)^diff --git ", patches)[1:]
    for summary, path, patch in zip(entries[::2], entries[1::2], sections, strict=True):
        yield path, summary[1:].split()[:2], patch


def _edit(path: str, modes: list[str], patch: str, privacy: Privacy, left_out: list[LeftOut]) -> Edit | None:
    old, new = modes
    if not _FILE_MODES.issuperset(modes):
        raise Private("it is to a link or a submodule")
    if new == "000000":
        return Edit("deleted")
    if re.search(r"(?m)^Binary files ", patch):
        raise Private("the file is binary")
    hunks = []
    for hunk in _hunks(patch):
        try:
            hunks.append(_public(hunk, privacy))
        except Private as why:
            if old == "000000":
                raise
            left_out.append(LeftOut(f"{path}:{hunk.line}", f"uncommitted edit: {why}"))
    executable = new == "100755" if (old == "100755") != (new == "100755") else None
    if old == "000000":
        return Edit("added", tuple(hunks), executable)
    return Edit("changed", tuple(hunks), executable) if hunks or executable is not None else None


def _hunks(patch: str) -> Iterator[Hunk]:
    for start, count, body in _HUNK.findall(patch):
        lines = re.findall(r"([-+ ])(.*)(\n)(\\.*\n)?", body)
        removed, added = (
            tuple(text + end * (not no_end) for sign, text, end, no_end in lines if sign != other) for other in "+-"
        )
        yield Hunk(int(start) + (count == "0"), removed, added)  # an empty range is named by the line before it


def _public(hunk: Hunk, privacy: Privacy) -> Hunk:
    """A secret may span lines, so each side is judged whole. The command may also print one that stands here."""
    whole = ["".join(lines) for lines in (hunk.removed, hunk.added)]
    privacy.redactor.learn(("", privacy.portable(text)) for text in whole)
    removed, added = (tuple(re.findall(r".*\n|.+", privacy.exact(text))) for text in whole)
    return fitting(Hunk(hunk.line, removed, added), Hunk, "so long a line")
