"""Give a version to all that a requirements file leaves open, as a fresh install would."""

from collections.abc import Collection, Iterator, Mapping

from packaging.requirements import Requirement

from whybreak.builders.pypi.store import flaw_of
from whybreak.builders.pypi.uv import RegistryDown
from whybreak.errors import BuildError, SetupError
from whybreak.factors.pypi.sides import Side
from whybreak.installed import normalised
from whybreak.model.events import Working
from whybreak.model.pypi import Pin, PythonPackage

UNLISTED = ("pip", "setuptools", "wheel")
"""`pip freeze` and pip-compile leave these out."""


def complete(side: Side, known: Mapping[str, PythonPackage]) -> list[str]:
    """Pin what is missing, and give the names. `known` has the versions to take for the unlisted ones."""
    side.install()
    unlisted = sorted({one.name for one in _unmet(side) if one.name in UNLISTED and one.name in known})
    side.add(Pin(name, known[name]) for name in unlisted)
    packages = side.packages
    usable = {name: package for name, package in packages.items() if not flaw_of(name, package)}
    pinned = {name: f"{name}=={p.version}" for name, p in usable.items() if not (p.url or p.local)}
    wanted = list(_unmet(side))
    until = next((part.until for part in side.asked if part.until), None)
    if side.store is None and wanted:  # what the pins require is not at hand
        wanted += map(Requirement, pinned.values())
    if not wanted:
        return unlisted
    side.context.notify(Working(f"Resolving {side.label}"))
    site = side.context.site
    try:
        versions = side.uv.resolve(
            wanted,
            constraints=[*pinned.values(), *(line for part in side.asked for line in part.constraints)],
            without=sorted(usable.keys() - pinned.keys()),
            until=until,
            build=bool(site and site.is_host and site.trusted),
        )
    except BuildError as error:
        problem = f"{side.label} cannot be resolved for Python {side.target.version}."
        undated = "missing an upload date" in error.output and "was published" not in error.output
        if undated and "no version" in error.output:
            problem += " A registry that does not say when its files were published cannot be asked by date."
        elif "exclude-newer" in error.output:
            problem += " It requires a later release. Try a later date, or a lock file of that time, as REV:path."
        problem = str(error) if isinstance(error, RegistryDown) else problem
        said = "\n".join(line for line in error.output.splitlines() if not line.startswith("warning:"))
        raise SetupError(problem if site else f"{problem}\n{said}", said) from None
    added = sorted(versions.keys() - packages.keys())
    side.add(Pin(name, PythonPackage(versions[name])) for name in added)
    return [*unlisted, *added]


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
