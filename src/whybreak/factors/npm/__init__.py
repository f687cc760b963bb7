"""npm packages: by their paths where npm lays them out, and by their releases where Yarn or pnpm does."""

from collections.abc import Sequence

from whybreak.errors import InputError
from whybreak.factors.factor import Context, Factor
from whybreak.factors.npm import sides
from whybreak.factors.npm.copies import Copies
from whybreak.factors.npm.place import root_of
from whybreak.model.difference import Difference, Pieces, Releases
from whybreak.model.npm import NpmPackages
from whybreak.model.npm_graph import Graph
from whybreak.model.plan import Plan
from whybreak.model.setup import Pair
from whybreak.sources.npm.installed import LABEL, npm_packages
from whybreak.sources.npm.manifest import manifest_in, table

Side = NpmPackages | Graph


def compare(pairs: Sequence[Pair[Side]], context: Context) -> Factor:
    strangers = [part for setup in (*context.good, *context.bad) if not setup.trusted for part in setup.parts]
    for part in strangers:
        if isinstance(part, NpmPackages):
            sides.check(part)
    projects: dict[str, Factor] = {}
    for pair in pairs:
        named = [side for side in (pair.bad, pair.good) if side]
        root = root_of([side.root for side in named], context)
        if root in projects:
            raise InputError(f"{named[0].label} is a second lock file for the packages in {root}. Give one pair.")
        good, bad = (side or _installed(named[0], root, context) for side in (pair.good, pair.bad))
        if strangers:
            good, bad = (sides.with_known_origins(side, context.project / root) for side in (good, bad))
        projects[root] = _compare(good, bad, root, context)
    return _Projects(projects, context)


def compiled_for_any_node(context: Context) -> Factor | None:
    """The installed packages, built anew for each trial's Node, if some of them are compiled for one."""
    root = root_of([], context)
    installed = npm_packages(context.project / root, context.project)
    if installed and any((context.project / root / path / "binding.gyp").exists() for path in installed.packages):
        return Copies(installed, installed, root, context)
    return None


def _installed(other: Side, root: str, context: Context) -> Side:
    folder = context.project / root
    if isinstance(other, Graph) and (found := sides.installed_graph(folder, context.project, other)):
        return found
    if found_tree := npm_packages(folder, context.project):
        return found_tree
    if not context.trusted:
        return NpmPackages(LABEL, root, {})
    raise InputError(
        f"With only {other.label} named, the other side is what is installed, but {folder} has no node_modules. "
        "Name both --good and --bad."
    )


def _compare(good: Side, bad: Side, root: str, context: Context) -> Factor:
    if isinstance(good, Graph) and isinstance(bad, Graph) and good.dialect == bad.dialect:
        from whybreak.factors.npm.managed import Managed

        return Managed(good, bad, root, context)
    good_tree = sides.as_tree(good, bad)
    factor = Copies(good_tree, sides.as_tree(bad, good_tree if isinstance(good, Graph) else good), root, context)
    graphs = [side.label for side in (good, bad) if isinstance(side, Graph)]
    factor.notes = [
        f"{label} is compared with another kind of source, so its packages are laid out as npm would."
        for label in graphs
    ]
    return factor


class _Projects(Factor):
    """The factors of each folder that has a lock file, as one."""

    def __init__(self, projects: dict[str, Factor], context: Context) -> None:
        self._factors = list(projects.values())
        self._owners = {difference.key: factor for factor in self._factors for difference in factor.differences}
        self.differences = [difference for factor in self._factors for difference in factor.differences]
        self.not_varied = [entry for factor in self._factors for entry in factor.not_varied]
        self.notes = [note for factor in self._factors for note in factor.notes]
        if context.site and any(
            "postinstall" in table(manifest_in(context.source / root), "scripts") for root in projects
        ):
            self.notes.append("The project's own postinstall script was not run. If it matters, put it in the command.")

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        for factor in self._factors:
            plan = factor.add_to(plan, [difference for difference in chosen if self._owners[difference.key] is factor])
        return plan

    def split(self, difference: Difference) -> Pieces | Releases | None:
        return self._owners[difference.key].split(difference)
