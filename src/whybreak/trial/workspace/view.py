"""One run's view of the project."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from whybreak.builders import Provision
from whybreak.errors import BuildError
from whybreak.folders import remove
from whybreak.model.plan import Plan


@dataclass(frozen=True)
class View:
    written: Path
    """Where the files that the run writes in the project are to be found."""
    temporary: Path
    """The run's own temporary folder."""
    mounts: Sequence[str] = ()
    """bubblewrap's arguments that put the view at the project's own path."""


class Workspace(Protocol):
    def view(self, plan: Plan, provision: Provision) -> AbstractContextManager[View]:
        """The snapshot, with the plan's files and the provision's grafts. Safe from several threads."""


def place_files(root: Path, plan: Plan, modes_from: Path) -> None:
    """Write or delete a plan's files in a tree of ours. Nothing is written through a link that leaves it."""
    for name, data in plan.files.items():
        if os.path.isabs(name):
            continue
        path = root / name
        if not path.parent.resolve().is_relative_to(root.resolve()) or path.name in ("", ".."):
            raise BuildError(f"{name} lies outside the project.")
        original = modes_from / name
        mode = original.stat().st_mode & 0o777 if original.is_file() else 0o644
        if name in plan.executable:
            mode = mode | 0o111 if plan.executable[name] else mode & ~0o111
        remove(path)
        if data is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(mode)


def collect_file(root: Path, name: str) -> bytes | None:
    """A regular file that a run left in a tree of ours. A link out of the tree is not followed."""
    path = (root / name).resolve()
    return path.read_bytes() if path.is_relative_to(root.resolve()) and path.is_file() else None
