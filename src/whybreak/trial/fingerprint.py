"""One digest of all that can change a trial's outcome."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from whybreak.installed import site_packages
from whybreak.model.plan import Plan
from whybreak.runners.runner import Runner, Venue
from whybreak.trial.hints.knowledge import is_label
from whybreak.trial.workspace.tree import Listing, scan

LARGEST_READ = 64 * 2**20
_DERIVED = frozenset({".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})


def fingerprint(venue: Venue, runner: Runner, command: Sequence[str], plans: Sequence[Plan], more: object) -> bytes:
    """It holds no times and no job numbers, so that a fresh clone on a fresh CI runner has the same one."""
    options = venue.options
    settings = (options.contains, options.matches, options.junit, options.any_failure, options.timeout, options.network)
    replaced = {name for plan in plans for name in plan.variables}
    inherited = sorted(item for item in runner.inherited.items() if not is_label(item[0]) and item[0] not in replaced)
    place = (runner.where, runner.site.key, options.docker_run_args, venue.folder)
    digest = hashlib.sha256(ascii((list(command), plans, settings, inherited, place, more)).encode())
    for fact in (*_project_facts(venue), *_outside_facts(venue, runner, command)):
        digest.update(ascii(fact).encode())
    return digest.digest()


def _content(path: str, size: int, modified: int) -> object:
    if size > LARGEST_READ:
        return size, modified
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.sha256(file.read()).digest()
    return None


def _project_facts(venue: Venue) -> Iterator[object]:
    outputs = venue.options.outputs.values()
    ours = {os.path.relpath(Path(path).resolve(), venue.project) for path in outputs if path}
    ours |= {f"{name}.damaged" for name in ours}
    for descriptor in (1, 2):
        with suppress(OSError, ValueError):
            ours.add(os.path.relpath(os.readlink(f"/proc/self/fd/{descriptor}"), venue.project))
    # The snapshot, where there is one, is what the trials saw.
    root = snapshot if (snapshot := venue.scratch / "snapshot").exists() else venue.source
    listing: Listing = scan(root, {".git", *ours})
    for name, entry in sorted(listing.items()):
        steps = name.split("/")
        if stat.S_ISDIR(entry.mode) or not _DERIVED.isdisjoint(steps):
            continue
        if stat.S_ISLNK(entry.mode):
            yield name, os.readlink(f"{root}/{name}")
        elif stat.S_ISREG(entry.mode):
            yield name, entry.mode & 0o100, _content(f"{root}/{name}", entry.size, entry.modified)


def _outside_facts(venue: Venue, runner: Runner, command: Sequence[str]) -> Iterator[object]:
    """The program, the scripts that its arguments name, and the Python packages that it finds installed."""
    program = shutil.which(command[0], path=runner.inherited.get("PATH")) if "\0" not in command[0] else None
    if program:
        yield os.path.realpath(program), os.path.getsize(program)
    for word in command:
        with suppress(OSError, ValueError):
            path = (venue.project / venue.folder / word).resolve()
            script = path.suffix in (".py", ".js", ".mjs", ".cjs", ".sh", ".rb", ".pl") or os.access(path, os.X_OK)
            if script and path.is_file() and not path.is_relative_to(venue.project) and path.stat().st_size < 2**20:
                yield _content(str(path), 0, 0)
    for folder in site_packages(program or "python", runner.inherited):
        yield sorted(name for name in os.listdir(folder) if name != "__pycache__")
