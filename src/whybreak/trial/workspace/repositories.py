"""Make the git repositories in a copy of the project stand alone."""

import os
import stat
from pathlib import Path

from whybreak.trial.workspace import tree

_NOT_COPIED = frozenset({"objects", "lfs", "worktrees", "modules", "commondir", "gitdir"})
_TRUST_THE_INDEX = "\n[core]\n\tcheckStat = minimal\n\ttrustctime = false\n"
"""A copied file has another inode and ctime, for which git would read it again, or call it modified."""


def detach(source: Path, copy: Path, listing: tree.Listing) -> tree.Listing:
    """Give the listing of the copy, in which no `.git` leads to a repository of the user's any more.

    In a linked worktree or a submodule, `.git` only points to the repository, where a trial's commits would land.
    """
    listing = dict(listing)
    for name in [name for name in listing if name == ".git" or name.endswith("/.git")]:
        own = _repository(source / name)
        if own is None or not os.path.lexists(copy / name):
            continue
        inside = os.path.relpath(own, source)
        by_a_relative_path = stat.S_ISDIR(listing[name].mode) or _repository(copy / name) == copy / inside
        if by_a_relative_path and own.is_relative_to(source):
            _configure(copy / inside, _TRUST_THE_INDEX)
        else:
            _embed(own, copy / name)
            listing |= {name: tree.Entry(stat.S_IFDIR | 0o755)}
            listing |= {f"{name}/{part}": entry for part, entry in tree.scan(copy / name).items()}
    return listing


def _path_in(file: Path) -> Path:
    return (file.parent / os.fsdecode(file.read_bytes().removeprefix(b"gitdir: ").rstrip(b"\r\n"))).resolve()


def _repository(dot_git: Path) -> Path | None:
    try:
        folder = _path_in(dot_git) if dot_git.is_file() else dot_git.resolve()
        return folder if (folder / "HEAD").is_file() else None
    except (OSError, ValueError):
        return None


def _embed(own: Path, target: Path) -> None:
    """An ordinary `.git` folder, with the worktree's HEAD and index, that borrows the objects of the original."""
    common = _path_in(own / "commondir") if (own / "commondir").is_file() else own
    target.unlink()
    private = tree.scan(own, _NOT_COPIED)
    shared = tree.scan(common, _NOT_COPIED) if common != own else {}
    kept = ("config", "packed-refs", "shallow", "refs", "logs", "hooks", "info")
    tree.copy(common, target, {n: e for n, e in shared.items() if n.partition("/")[0] in kept and n not in private})
    tree.copy(own, target, private)
    (target / "objects/info").mkdir(parents=True)
    (target / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    _configure(target, _TRUST_THE_INDEX + "\tbare = false\n\tworktree = ..\n")


def _configure(repository: Path, settings: str) -> None:
    """The last value of a setting counts. A link is replaced, since it may lead to a file of the user's."""
    for file in (repository / "config", repository / "config.worktree"):
        if file.is_file():
            before = file.read_bytes()
            file.unlink()
            file.write_bytes(before + settings.encode())
