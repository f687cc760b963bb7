"""Where things lie: the user's project, our cache, and our scratch space."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

from whybreak import system

SCRATCH_PREFIX = "whybreak-run-"
NEAR = 3
MOST_NEAR = 500


def project_root(folder: Path) -> Path:
    """The git root above a folder, or else the folder."""
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("WHYBREAK_CACHE") or platformdirs.user_cache_dir("whybreak")).absolute()


def remove(path: Path | str) -> None:
    """Delete a file or a tree, also where a command took its permissions away. Links are not followed."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return
    if not stat.S_ISDIR(mode):
        os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        os.chmod(path, 0o700)
        for parent, names, _ in os.walk(path):
            for folder in (os.path.join(parent, name) for name in names):
                if not os.path.islink(folder):
                    os.chmod(folder, 0o700)
        shutil.rmtree(path)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder for one search. Those of searches that were killed are swept away first."""
    parent = parent or Path(tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    for old in parent.glob(f"{SCRATCH_PREFIX}*"):
        with suppress(OSError):
            if system.is_abandoned(old / "lock"):
                _sweep(old)
    folder = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=parent)).resolve()
    try:
        with system.holding(folder / "lock"):
            yield folder
    finally:
        with suppress(OSError):
            _sweep(folder)


def _sweep(scratch: Path) -> None:
    """The lock goes last, so that a folder that is half removed is still known to be abandoned."""
    for path in (*sorted(scratch.iterdir(), key=lambda path: path.name == "lock"), scratch):
        remove(path)


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step with one that only its owner can read."""
    if path.exists() and not path.is_file():  # /dev/stdout, or a named pipe
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def back_up(path: Path, successor: bytes = b"") -> Path | None:
    """Copy a file that is about to get other content, and give the copy."""
    if not path.is_file() or (content := path.read_bytes()) in (b"", successor):
        return None
    names = (Path(f"{path}.orig{number if number > 1 else ''}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    write_private(kept, content)
    return kept


def can_be_written(path: Path) -> bool:
    """As a file, with any folders that it lacks."""
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    return not path.is_dir() and parent.is_dir() and os.access(path if path.exists() else parent, os.W_OK)


def holds_something_else(path: Path, mark: bytes) -> bool:
    """Whether a file has content without the mark of what we would write there. A slip must not destroy it."""
    if not (path.is_file() and path.stat().st_size):
        return False
    with path.open("rb") as file:
        return mark not in file.read(2**16)


def folders_near(*roots: Path) -> list[Path]:
    """Some folders and the nearest below them, where a repository keeps its parts. Installed packages are none."""
    return list(dict.fromkeys(near for root in dict.fromkeys(roots) for near in _near(root)))


def _near(root: Path) -> list[Path]:
    found = [root]
    for folder in islice(found, MOST_NEAR):
        if len(folder.parts) - len(root.parts) < NEAR and not (folder / "pyvenv.cfg").exists():
            with suppress(OSError), os.scandir(folder) as entries:
                names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
                found += (folder / name for name in names if name not in ("node_modules", ".git"))
    return found[:MOST_NEAR]
