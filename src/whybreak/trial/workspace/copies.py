"""Each worker has a copy of the snapshot, which is brought back into line before every run."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from whybreak.builders import Provision
from whybreak.errors import BuildError, ResetError
from whybreak.folders import remove
from whybreak.model.plan import Plan
from whybreak.trial.workspace import tree
from whybreak.trial.workspace.snapshot import Snapshot
from whybreak.trial.workspace.view import View, place_files


class Copies:
    """`View.written` is the whole copy. With `seen_at`, `View.mounts` binds it there.

    `adjust` is told of every file that is copied, so that paths in it can be made to point to the copy.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        scratch: Path,
        name: str,
        seen_at: Path | None = None,
        adjust: Callable[[Path, Collection[str]], None] | None = None,
        adjust_grafts: Callable[[Path, Collection[str]], None] | None = None,
    ) -> None:
        self._snapshot, self._scratch, self._name = snapshot, scratch, name or "project"
        self._seen_at, self._adjust, self._adjust_grafts = seen_at, adjust, adjust_grafts
        self._idle: list[tuple[tree.Mirror, dict[str, tree.Mirror]]] = []

    @contextmanager
    def view(self, plan: Plan, provision: Provision) -> Iterator[View]:
        try:
            main, grafts = self._idle.pop()
        except IndexError:
            home = Path(tempfile.mkdtemp(dir=self._scratch, prefix=""))
            main, grafts = tree.Mirror(home / "copy" / self._name, self._adjust), {}
        root = main.target
        temporary = root.parent.parent / "tmp"
        try:
            try:
                remove(temporary)
                temporary.mkdir()
                self._sync(main, grafts, provision)
            except OSError as error:
                raise ResetError(f"Cannot reset the copy of the project: {error}.") from None
            place_files(root, plan, self._snapshot.root)
            self._snapshot.lock_folders(root)
            mounts = ["--bind", str(root), str(self._seen_at), "--bind", str(temporary), str(temporary)]
            for folder in provision.folders:
                mounts += ["--ro-bind", str(folder), str(folder)]
            yield View(root, temporary, mounts if self._seen_at else ())
        finally:
            self._idle.append((main, grafts))

    def _sync(self, main: tree.Mirror, grafts: dict[str, tree.Mirror], provision: Provision) -> None:
        listing = self._snapshot.listing
        if provision.grafts:
            replaced = tuple(f"{name}/" for name in provision.grafts)
            listing = {name: entry for name, entry in listing.items() if not f"{name}/".startswith(replaced)}
        main.sync(self._snapshot.root, listing, provision.grafts)
        for name, folder in sorted(provision.grafts.items()):
            target = main.target / name
            if not target.parent.resolve().is_relative_to(main.target):
                raise BuildError(f"{name} lies outside the project.")
            grafts.setdefault(name, tree.Mirror(target, self._adjust_grafts)).sync(folder, tree.scan(folder))
