"""Give a trial a virtual environment with exactly its packages."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from weakref import WeakKeyDictionary

from whybreak import system
from whybreak.builders import Provision
from whybreak.builders.pypi import own
from whybreak.builders.pypi.configuration import configuration
from whybreak.builders.pypi.store import Store
from whybreak.builders.runtime import Interpreter, interpreter
from whybreak.installed import PYTHON
from whybreak.model.events import Event
from whybreak.model.plan import PROJECT, Plan
from whybreak.model.pypi import PythonEnvironment
from whybreak.runners.runner import Site

_stores: WeakKeyDictionary[Site, dict[object, Store]] = WeakKeyDictionary()
_lock = threading.Lock()


def store_of(need: PythonEnvironment, python: Interpreter, site: Site) -> Store:
    """A site lasts for one search, and so does what its stores have learnt."""
    with _lock:
        stores, key = _stores.setdefault(site, {}), (python.key, need.registries)
        if key not in stores:
            settings = configuration(need.project / need.folder, need.registries)
            stores[key] = Store(python, site, settings, need.source, need.project)
        return stores[key]


@contextmanager
def provide(
    needs: Sequence[PythonEnvironment], plan: Plan, site: Site, notify: Callable[[Event], None]
) -> Iterator[Provision]:
    need = needs[0]
    python = interpreter("python", plan, site, notify, need.program if need.trusted else None)
    store = store_of(need, python, site)
    pins = store.target.select(need.pins, need.extras)
    with store.environment({name: pin.package for name, pin in pins.items()}, notify) as environment:
        scripts = environment / (system.SCRIPTS if site.is_host else "bin")
        links, guards = _beside(environment)
        yield Provision(
            path=(scripts, guards),
            variables={
                "VIRTUAL_ENV": str(environment),
                "PYTHONHOME": None,
                "UV_PROJECT_ENVIRONMENT": str(environment),
                "UV_NO_SYNC": "1",  # or `uv run` would bring back the versions of the lock file
                "POETRY_VIRTUALENVS_PATH": str(guards),  # where it finds no record of a `poetry env use`
                "PDM_PYTHON": str(scripts / ("python.exe" if system.WINDOWS else "python")),
                own.ROOT: PROJECT,
            },
            grafts=dict.fromkeys(need.replaces, links),
            folders=(environment, guards, *python.folders),
            program=_program(need.program, scripts),
        )


def _program(word: str | None, scripts: Path) -> Path | None:
    """Ours, where the command names a Python or a console script of another environment."""
    name = PurePath(word or "").name
    if PYTHON.fullmatch(name):
        return scripts / "python"
    foreign = word and PurePath(word).parent.name in ("bin", "Scripts") and _is_environment(Path(word).parent)
    return scripts / name if foreign and shutil.which(name, path=scripts) else None


def _is_environment(scripts: Path) -> bool:
    """A `bin` of the project's own, with no Python in it, is left alone."""
    return scripts.is_absolute() or "\0" in str(scripts) or "env" in scripts.parent.name


def _beside(environment: Path) -> tuple[Path, Path]:
    """Two folders that lead to an environment.

    One has links to it, for a Makefile that names `.venv/bin/pytest`. The other has a `pip`, so that a trial
    without one does not find the user's, and install into the user's environment.
    """
    links, guards = environment.with_name("links"), environment.with_name("guards")
    if not guards.exists():
        links.mkdir()
        guards.mkdir()
        for name in () if system.WINDOWS else os.listdir(environment):
            (links / name).symlink_to(environment / name)
        for name in ("pip", "pip3"):
            (guards / name).write_text('#!/bin/sh\nexec "$VIRTUAL_ENV/bin/python" -m pip "$@"\n')
            (guards / name).chmod(0o755)
            (guards / f"{name}.cmd").write_text("@python -m pip %*\n")
    return links, guards
