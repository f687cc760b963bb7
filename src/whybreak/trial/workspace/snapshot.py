"""The project as it was when the search began."""

import shutil
import stat
from pathlib import Path

from whybreak import system
from whybreak.errors import InputError, SetupError
from whybreak.folders import SCRATCH_PREFIX, cache_folder
from whybreak.model.events import Working
from whybreak.runners.runner import Venue
from whybreak.trial.workspace import repositories, tree

MOST_FILES = 400_000
MOST_BYTES = 4 * 2**30


class Snapshot:
    """A copy in our scratch space, so that the user can go on editing.

    A project too large to copy is used as it lies, if `may_be_live`; `check` then says if it was edited.
    """

    def __init__(self, venue: Venue, *, may_be_live: bool = False) -> None:
        self._source = venue.source
        ours = (cache_folder().resolve(), *venue.scratch.parent.glob(f"{SCRATCH_PREFIX}*"))
        self._skip = [path.relative_to(venue.source).as_posix() for path in ours if path.is_relative_to(venue.source)]
        try:
            if venue.source == Path(venue.source.anchor):
                raise tree.TooBig
            self.listing = self._original = tree.scan(venue.source, self._skip, MOST_FILES)
        except tree.TooBig:
            raise _too_big(venue, f"more than {MOST_FILES:,} files") from None
        size = sum(entry.size for entry in self.listing.values())
        fits = size <= min(MOST_BYTES, shutil.disk_usage(venue.scratch).free // 3)
        self.live = not fits and venue.source == venue.project
        # A worktree's repository lies outside the overlay, so only a copy keeps a trial's commits from it.
        if self.live and (not may_be_live or (venue.source / ".git").is_file()):
            full = f"{size / 2**20:,.1f} MB; {venue.scratch.parent} lacks the room, and TMPDIR can name another folder"
            raise _too_big(venue, f"{size / 2**30:.1f} GB" if size > MOST_BYTES else full)
        self._locked = {n: e.mode for n, e in self.listing.items() if stat.S_ISDIR(e.mode) and ~e.mode & stat.S_IRWXU}
        self.root = venue.source
        if fits and venue.source == venue.project:
            if len(self.listing) > 2000:
                venue.notify(Working(f"Copying the project ({len(self.listing):,} files)"))
            self.root = venue.scratch / "snapshot"
            try:
                tree.copy(venue.source, self.root, self.listing)
                self.listing = repositories.detach(venue.source, self.root, self.listing)
                self.lock_folders(self.root)
            except OSError as error:
                raise SetupError(f"Cannot copy the project: {error}. --in-place runs without a copy.") from None

    def lock_folders(self, copy: Path) -> None:
        """Once a copy is filled, make its folders read-only where the project's are."""
        for name, mode in reversed(self._locked.items()):
            if (folder := copy / name).is_dir() and folder.resolve() == folder:
                folder.chmod(stat.S_IMODE(mode))

    def edited(self) -> list[str]:
        """The files of the original that have changed since, apart from git's own and where our output goes."""
        now = tree.scan(self._source, self._skip)
        changed = [name for name in {*now, *self._original} if now.get(name) != self._original.get(name)]
        ours = system.open_in_our_pipeline() if changed else ()
        return sorted(n for n in changed if ".git/" not in n and not (n in now and now[n].inode in ours))


def _too_big(venue: Venue, amount: str) -> InputError:
    return InputError(
        f"The project {venue.project} is too big to copy ({amount}). Run from a smaller folder, "
        "or add --in-place to run in the project itself, with no reset between trials."
    )
