"""Packages that no source names, and that must follow the runtime all the same.

Another Python has none of the user's packages, and another Node cannot load their compiled addons. Left so, the
runtime would be blamed for a failure that a fresh install does not have.
"""

from collections.abc import Callable, Sequence

from whybreak.factors.factor import Context, Factor
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements
from whybreak.model.setup import Pair

LABEL = "the installed packages"
_KINDS = {"python": "pypi", "node": "npm"}


def followers(name: str, releases: Sequence[str], context: Context, note: Callable[[str], None]) -> list[Factor]:
    """Factors with no differences, which give every trial the installed packages, built for its own runtime."""
    setups = (*context.good, *context.bad)
    if any(part.kind == _KINDS[name] for setup in setups for part in setup.parts) or not context.trusted:
        return []
    if name == "python":
        return [_python(releases, context, note)]
    from whybreak.factors.npm import compiled_for_any_node

    return [found] if (found := compiled_for_any_node(context)) else []


def _python(releases: Sequence[str], context: Context, note: Callable[[str], None]) -> Factor:
    from whybreak.builders.pypi.target import packages_on
    from whybreak.factors import pypi

    site = context.site
    packages = packages_on(site) if site and not site.is_host else _on_this_machine(releases, context, note)
    pins = tuple(Pin(name, package) for name, package in packages.items())
    # Not complete: an older Python may need backports that this one does not.
    wanted = PythonRequirements(LABEL, pins, complete=False)
    factor = pypi.compare([Pair(wanted, wanted)], context)
    for entry in factor.not_varied:
        note(f"{entry.name}: {entry.reason}.")
    return factor


def _on_this_machine(
    releases: Sequence[str], context: Context, note: Callable[[str], None]
) -> dict[str, PythonPackage]:
    from whybreak.factors.runtime.reach import Installed
    from whybreak.installed import python_packages

    found = python_packages(context.command[0] if context.command else "python", context.inherited, context.project)
    installed = Installed(found.packages if found else {})
    names = installed.reached_by(context.project, context.command)
    if unfit := sorted(name for name in names if not installed.supports(name, releases)):
        listed = ", ".join(f"{name} {installed.packages[name].version}" for name in unfit)
        note(f"Trials lack these installed packages, which do not support Python {' and '.join(releases)}: {listed}.")
    return {name: installed.packages[name] for name in sorted(names.difference(unfit))}
