"""Apply a maintainer's fix on top of a capsule's edits."""

import stat
from pathlib import Path

from whybreak.errors import InputError
from whybreak.git import git
from whybreak.model.plan import Plan
from whybreak.runners.runner import Venue
from whybreak.trial.workspace import tree
from whybreak.trial.workspace.view import place_files


def read_patch(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"--patch {path}: {error.strerror}.") from None


def patched(plan: Plan, patch: bytes, venue: Venue) -> Plan:
    """git applies the patch to a copy, and whatever changes there joins the plan."""
    copy = venue.scratch / "patched"
    tree.copy(venue.source, copy, tree.scan(venue.source, {".git"}))
    place_files(copy, plan, venue.source)
    git(copy, "init", "--quiet", "--template=", user_config=False)
    before = tree.scan(copy, {".git"})
    try:
        git(copy, "apply", "--whitespace=nowarn", "-", stdin=patch, user_config=False)
    except InputError as error:
        raise InputError(f"The patch does not apply to the capsule's commit and edits.\n{error}") from None
    after = tree.scan(copy, {".git"})
    changed = {
        name: entry for name, entry in after.items() if entry != before.get(name) and not stat.S_ISDIR(entry.mode)
    }
    if links := [name for name, entry in changed.items() if not stat.S_ISREG(entry.mode)]:
        raise InputError(f"The patch makes {links[0]} a link, which a trial cannot be given.")
    deleted = [name for name, entry in before.items() if name not in after and not stat.S_ISDIR(entry.mode)]
    return plan.adding(
        files={**dict.fromkeys(deleted), **{name: (copy / name).read_bytes() for name in changed}},
        executable={name: bool(entry.mode & stat.S_IXUSR) for name, entry in changed.items()},
    )
