"""Give a trial its `node_modules`. The user's own is hidden, and never touched."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from whybreak.builders import Provision
from whybreak.builders.npm.depot import depot
from whybreak.builders.npm.scripts import Bench
from whybreak.builders.runtime import interpreter
from whybreak.model.events import Event
from whybreak.model.npm import NeedsTree
from whybreak.model.npm_graph import NeedsInstall
from whybreak.model.plan import Plan
from whybreak.runners.runner import Site

_NO_REINSTALL = {f"{prefix}_config_verify_deps_before_run": "false" for prefix in ("npm", "pnpm")}
"""`pnpm run` would otherwise put back the packages of the project's own lock file."""


@contextmanager
def provide(
    needs: Sequence[NeedsTree | NeedsInstall], plan: Plan, site: Site, notify: Callable[[Event], None]
) -> Iterator[Provision]:
    node = interpreter("node", plan, site, notify)
    grafts: dict[str, Path] = {}
    with ExitStack() as stack:
        for need in needs:
            kept = depot(need.settings, site)
            bench = Bench(kept.client, site, node, notify)
            tree = kept.tree(need, bench) if isinstance(need, NeedsTree) else kept.installs.tree(need, bench)
            root = stack.enter_context(tree)
            grafts |= {posixpath.normpath(f"{need.root}/{folder}"): root / folder for folder in need.grafted}
        pnpm = any((need.settings / "pnpm-lock.yaml").exists() for need in needs)
        yield Provision(grafts=grafts, variables=_NO_REINSTALL if pnpm else {})
