"""Put a plan's Python or Node in front of PATH, and tell the builders of packages which one it is."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from weakref import WeakKeyDictionary

from whybreak.builders import Provision
from whybreak.builders.runtime.shelf import Interpreter, Shelf
from whybreak.model.events import Event
from whybreak.model.plan import Plan, Runtime
from whybreak.runners.runner import Site

__all__ = ["Interpreter", "interpreter", "provide", "shelf"]

_shelves: WeakKeyDictionary[Site, dict[str, Shelf]] = WeakKeyDictionary()
_lock = threading.Lock()


def shelf(name: str, site: Site) -> Shelf:
    """A site lasts for one search, and so do its choices."""
    with _lock:
        shelves = _shelves.setdefault(site, {})
        return shelves.get(name) or shelves.setdefault(name, Shelf(name, site))


def interpreter(
    name: str, plan: Plan, site: Site, notify: Callable[[Event], None], program: str | None = None
) -> Interpreter:
    """The plan's `python` or `node`. If it names none, the one that `program` would use."""
    for need in plan.needs:
        if isinstance(need, Runtime) and need.name == name:
            return shelf(name, site).get(need.version, notify, need.program)
    return shelf(name, site).default(program)


@contextmanager
def provide(needs: Sequence[Runtime], plan: Plan, site: Site, notify: Callable[[Event], None]) -> Iterator[Provision]:
    chosen = [shelf(need.name, site).get(need.version, notify, need.program) for need in needs]
    python = next((one for one in chosen if one.name == "python"), None)
    yield Provision(
        path=tuple(one.bin for one in chosen),
        # `uv run` would otherwise obey the project's own .python-version in every trial.
        variables={"UV_PYTHON": python.version} if python else {},
        folders=tuple(folder for one in chosen for folder in one.folders),
        program=next(filter(None, map(_program, needs, chosen)), None),
    )


def _program(need: Runtime, chosen: Interpreter) -> Path | None:
    """Ours, where the command names Node or npm by its path. A Python's comes with its packages."""
    name = PurePath(need.program or "").name.replace("nodejs", "node")
    ours = chosen.bin / name
    return ours if name in ("node", "npm", "npx") and name != need.program and os.path.lexists(ours) else None
