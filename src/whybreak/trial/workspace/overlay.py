"""Each run writes to a layer of its own, which bubblewrap lays over the snapshot."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from whybreak import system
from whybreak.builders import Provision
from whybreak.errors import ResetError
from whybreak.folders import remove
from whybreak.model.plan import Plan
from whybreak.trial.workspace.snapshot import Snapshot
from whybreak.trial.workspace.view import View, place_files

WHOLE_MACHINE = ("--dev-bind", "/", "/")


def bubblewrap() -> str | None:
    return shutil.which("bwrap") if system.LINUX else None


def bubblewrap_can(mounts: Sequence[str]) -> bool:
    """Whether bubblewrap is here, and may make these mounts. Kernels, versions and containers all differ."""
    program = bubblewrap()
    argv = [program or "", *WHOLE_MACHINE, *mounts, program or "", "--version"]
    return program is not None and not subprocess.run(argv, capture_output=True, check=False).returncode


def overlay_works(scratch: Path) -> bool:
    lower, upper, work = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
    try:
        _white_out(upper / "deleted")
    except OSError:
        return False
    return bubblewrap_can(["--overlay-src", str(lower), "--overlay", str(upper), str(work), str(lower)])


def _white_out(path: Path) -> None:
    """overlayfs reads a character device numbered 0/0 as a deleted file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    os.mknod(path, stat.S_IFCHR, 0)


class Overlay:
    def __init__(self, snapshot: Snapshot, scratch: Path, seen_at: Path) -> None:
        self._lower, self._scratch, self._seen_at = snapshot.root, scratch, seen_at

    @contextmanager
    def view(self, plan: Plan, provision: Provision) -> Iterator[View]:
        layer = Path(tempfile.mkdtemp(dir=self._scratch, prefix=""))
        upper, work, temporary = layer / "upper", layer / "work", layer / "tmp"
        try:
            for folder in (upper, work, temporary):
                folder.mkdir()
            place_files(upper, plan, self._lower)
            for name in (n for n, data in plan.files.items() if data is None and not os.path.isabs(n)):
                _white_out(upper / name)
            mounts = ["--overlay-src", str(self._lower), "--overlay", str(upper), str(work), str(self._seen_at)]
            for name, folder in sorted(provision.grafts.items()):
                (upper / name).mkdir(parents=True, exist_ok=True)  # hides a link of that name
                mounts += ["--overlay-src", str(folder), "--tmp-overlay", str(self._seen_at / name)]
            for folder in provision.folders:
                mounts += ["--overlay-src", str(folder), "--tmp-overlay", str(folder)]
            yield View(upper, temporary, [*mounts, "--bind", str(temporary), str(temporary)])
        finally:
            try:
                remove(layer)
            except OSError as error:
                raise ResetError(f"Cannot remove what a trial wrote: {error}.") from None
