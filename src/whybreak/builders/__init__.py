"""Turn a plan's needs (packages, runtimes, locales) into folders and variables, for one site.

A builder is a module here, named by its `Need.builder`, with a context manager
`provide(needs, plan, site, notify)` that yields a `Provision`. It may be called from several threads at once.
It raises BuildError if this plan cannot be built, and SetupError if none could.
"""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from whybreak.model.events import Event
from whybreak.model.plan import Plan
from whybreak.runners.runner import Site


@dataclass(frozen=True)
class Provision:
    """What was built for one run. Nothing in it changes until the run is over."""

    path: tuple[Path, ...] = ()
    """Folders to put in front of PATH."""
    variables: Mapping[str, str | None] = field(default_factory=dict)
    grafts: Mapping[str, Path] = field(default_factory=dict)
    """Folders of the project (POSIX paths) that are replaced by ours. The run cannot change ours."""
    folders: tuple[Path, ...] = ()
    """Folders of ours that the run must see at these same paths. Where it can be done, its writes are dropped."""
    program: Path | None = None
    """Runs in place of the command's first word, where that names a program of another environment."""

    def command(self, words: Sequence[str]) -> list[str]:
        return [str(self.program), *words[1:]] if self.program and words else list(words)


@contextmanager
def provide(plan: Plan, site: Site, notify: Callable[[Event], None]) -> Iterator[Provision]:
    """Build all that a plan needs. A bare runtime comes last on PATH, behind any packages built for it."""
    names = sorted({need.builder for need in plan.needs}, key=lambda name: (name == "runtime", name))
    with ExitStack() as stack:
        built: list[Provision] = []
        for name in names:
            needs = [need for need in plan.needs if need.builder == name]
            builder = importlib.import_module(f"{__name__}.{name}")
            built.append(stack.enter_context(builder.provide(needs, plan, site, notify)))
        yield Provision(
            path=tuple(folder for one in built for folder in one.path),
            variables={name: value for one in built for name, value in one.variables.items()},
            grafts={name: folder for one in built for name, folder in one.grafts.items()},
            folders=tuple(dict.fromkeys(folder for one in built for folder in one.folders)),
            program=next((one.program for one in built if one.program), None),
        )
