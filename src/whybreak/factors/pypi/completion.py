"""Give a version to all that a requirements file leaves open, as a fresh install would."""

from collections.abc import Collection, Iterator, Mapping

from packaging.requirements import Requirement

from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.uv import RegistryDown
from whybreak.errors import BuildError, SetupError
from whybreak.factors.factor import Context
from whybreak.factors.pypi.sides import Side
from whybreak.installed import normalised
from whybreak.model.events import Working
from whybreak.model.pypi import Pin, PythonPackage

UNLISTED = ("pip", "setuptools", "wheel")
"""`pip freeze` and pip-compile leave these out."""


def install(side: Side, context: Context) -> None:
    if side.store:
        found = side.store.obtain(side.packages, context.notify)
        side.entries = {name: entry for name, entry in found.items() if isinstance(entry, Entry)}
        side.failures = {name: error for name, error in found.items() if isinstance(error, BuildError)}


def complete(
    side: Side, context: Context, known: Mapping[str, PythonPackage], absent: Collection[str] = ()
) -> list[str]:
    """Pin what is missing, apart from the names that are to stay `absent`, and give the names.

    `known` has the versions to take for the unlisted ones.
    """
    if all(part.complete for part in side.asked):
        return []
    install(side, context)
    unlisted = {one.name for one in _unmet(side) if one.name in UNLISTED and one.name in known} - set(absent)
    side.add(Pin(name, known[name]) for name in sorted(unlisted))
    packages = side.packages
    wanted = [one for one in _unmet(side) if one.name not in absent]
    pinned = [f"{name}=={p.version}" for name, p in packages.items() if p.url is None and p.local is None]
    until = next((part.until for part in side.asked if part.until), None)
    if side.store is None and (wanted or until):  # what the pins require is not at hand
        wanted += map(Requirement, pinned)
    if not wanted:
        return sorted(unlisted)
    context.notify(Working(f"Resolving {side.label}"))
    site = context.site
    try:
        versions = side.uv.resolve(
            [f"{one.name}[{','.join(sorted(one.extras))}]{one.specifier}" for one in wanted],
            constraints=[*pinned, *(line for part in side.asked for line in part.constraints)],
            without=[*absent, *(name for name, p in packages.items() if p.url or p.local is not None)],
            until=until,
            build=bool(site and site.is_host and site.trusted),
        )
    except RegistryDown:
        raise
    except BuildError as error:
        problem = f"{side.label} cannot be resolved for Python {side.target.version}."
        if "missing an upload date" in error.output and "no version" in error.output:
            problem += " A registry that does not say when its files were published cannot be asked by date."
        said = "\n".join(line for line in error.output.splitlines() if not line.startswith("warning:"))
        raise SetupError(problem if site else f"{problem}\n{said}", said) from None
    added = sorted(versions.keys() - packages.keys())
    side.add(Pin(name, PythonPackage(versions[name])) for name in added)
    return added


def _unmet(side: Side) -> Iterator[Requirement]:
    """What the file and its pinned packages require, and it does not pin."""
    packages = side.packages
    stated = (Requirement(line) for part in side.asked for line in part.loose)
    ahead = [one for one in stated if side.target.meets(one.marker, side.extras)]
    pins = (pin for name in packages for pin in side.pins[name])
    seen: set[tuple[str, str]] = set()

    def follow(name: str, extras: Collection[str]) -> None:
        for extra in {"", *extras} if name in side.entries else ():
            if (name, extra) not in seen:
                seen.add((name, extra))
                ahead.extend(one for one in side.entries[name].requires if side.target.meets(one.marker, [extra]))

    for pin in pins:
        follow(pin.name, pin.extras)
    for one in ahead:
        one.name = normalised(one.name)
        if one.name in packages:
            follow(one.name, one.extras)
        elif not one.url:
            yield one
