"""The Python and the platform that packages are chosen for."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from subprocess import CompletedProcess

from packaging.markers import Marker, default_environment

from whybreak.builders.runtime import Interpreter
from whybreak.builders.runtime.probe import execute_on
from whybreak.errors import BuildError
from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage
from whybreak.runners.runner import Site

_DESCRIBE = """
import json, os, platform, sys
print(json.dumps([platform.libc_ver(), {
    "implementation_name": sys.implementation.name,
    "implementation_version": "%d.%d.%d" % sys.implementation.version[:3],
    "os_name": os.name,
    "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(),
    "platform_release": platform.release(),
    "platform_system": platform.system(),
    "platform_version": platform.version(),
    "python_full_version": platform.python_version(),
    "python_version": "%d.%d" % sys.version_info[:2],
    "sys_platform": sys.platform,
}]))
"""
_LIST = """
import importlib.metadata
for one in reversed(list(importlib.metadata.distributions())):
    if not one.read_text("direct_url.json"):
        print(one.metadata["Name"], one.version)
"""
_MANYLINUX = (17, 28, *range(31, 41))
"""The minor versions of glibc that uv's `--python-platform` knows."""
_parsed = cache(Marker)


@dataclass(frozen=True)
class Target:
    markers: Mapping[str, str]
    """The variables of PEP 508."""
    options: tuple[str, ...]
    """What tells uv of it."""

    @property
    def version(self) -> str:
        return self.markers["python_full_version"]

    def meets(self, marker: Marker | str | None, extras: Iterable[str] = ()) -> bool:
        """Whether a marker holds, without extras or for one of these."""
        parsed = _parsed(marker) if marker and isinstance(marker, str) else marker
        try:
            return not parsed or any(parsed.evaluate({**self.markers, "extra": e}) for e in ("", *extras))
        except (ValueError, KeyError):
            return False  # as for `platform_release >= "20"` where the release is no version

    def select(self, pins: Iterable[Pin], extras: Sequence[str]) -> dict[str, Pin]:
        """The first pin of each name that holds here."""
        selected: dict[str, Pin] = {}
        for pin in pins:
            if pin.name not in selected and self.meets(pin.marker, extras):
                selected[pin.name] = pin
        return selected


def target_of(python: Interpreter, site: Site) -> Target:
    argv = [str(python.program), "-I", "-S", "-c", _DESCRIBE]
    done = execute_on(site, argv, readable=python.folders)
    if done.returncode:
        raise BuildError(f"Packages cannot be installed for Python {python.version}.", output_of(done))
    (libc, release), markers = json.loads(done.stdout)
    if site.is_host:
        return Target(markers, (f"--python={python.program}",))
    system = "unknown-linux-musl"
    if libc == "glibc":
        system = f"manylinux_2_{max((n for n in _MANYLINUX if n <= int(release.split('.')[1])), default=17)}"
    elsewhere = f"--python-platform={markers['platform_machine']}-{system}"
    return Target(markers, (*assumed_target(python.version).options, elsewhere))


def packages_on(site: Site) -> dict[str, PythonPackage]:
    """What an image has installed from a registry, unless that is only what comes with Python."""
    done = execute_on(site, ["python3", "-c", _LIST])
    rows = (words for line in done.stdout.decode(errors="replace").splitlines() if len(words := line.split()) == 2)
    found = {normalised(name): PythonPackage(version) for name, version in rows}
    return found if found.keys() - {"pip", "setuptools", "wheel", "packaging"} else {}


def assumed_target(version: str | None) -> Target:
    """This machine with a Python that is only named, or else with ours."""
    markers = {name: str(value) for name, value in default_environment().items()}
    if found := re.search(r"(3\.\d+)(\.\d+)?", version or ""):
        full = found[1] + (found[2] or ".0")
        markers |= {"python_version": found[1], "python_full_version": full, "implementation_version": full}
    return Target(markers, (f"--python={sys.executable}", f"--python-version={markers['python_full_version']}"))


def output_of(done: CompletedProcess[bytes]) -> str:
    return (done.stdout + done.stderr).decode(errors="replace")
