"""The files that go to a run from outside the project, and those that come back from it."""

import os
from collections.abc import Iterable
from pathlib import Path

from whybreak.folders import back_up, write_private
from whybreak.model.plan import TEMPORARY, Plan
from whybreak.trial.workspace.view import View, collect_file


def write_outside(plan: Plan) -> None:
    """Write the plan's files that lie outside the project, where the user asked for them."""
    for name, data in plan.files.items():
        if os.path.isabs(name) and data is not None:
            write_private(Path(name), data)


def keep_original(name: str) -> Path | None:
    """Copy a file outside the project before trials first replace it. Later searches replace only a candidate."""
    return back_up(Path(name)) if os.path.isabs(name) and not os.path.lexists(f"{name}.orig") else None


class Collector:
    """Brings back a job's files, but only those that were written since it was made."""

    def __init__(self, names: Iterable[str], view: View) -> None:
        self._places = {name: _place(name, view) for name in names}
        self._before = {name: _stamp(root / rest) for name, (root, rest) in self._places.items()}

    def collect(self) -> dict[str, bytes]:
        fresh = ((n, root, rest) for n, (root, rest) in self._places.items() if _stamp(root / rest) != self._before[n])
        return {name: data for name, root, rest in fresh if (data := collect_file(root, rest)) is not None}


def _place(name: str, view: View) -> tuple[Path, str]:
    if name.startswith(TEMPORARY):
        return view.temporary, name.removeprefix(f"{TEMPORARY}/")
    return (Path(Path(name).anchor), name) if os.path.isabs(name) else (view.written, name)


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_ino, found.st_size
