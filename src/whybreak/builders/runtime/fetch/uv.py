"""Python from `uv python install`, which also has PyPy, musl builds and the releases that conda-forge skipped."""

import json
from pathlib import Path

from whybreak.builders.runtime.fetch.supplier import Machine, Supplier, output_of
from whybreak.builders.runtime.versions import Version

_SYSTEMS = {"darwin": "macos", "win32": "windows"}
_BUILDS = {"default": "", "freethreaded": "t"}


def _uv(*arguments: str | Path) -> str:
    from uv import find_uv_bin

    return output_of([find_uv_bin(), "python", *arguments, "--no-progress", "--color=never"])


def _keys(machine: Machine) -> dict[Version, str]:
    """uv carries this list within itself."""
    libc = "musl" if machine.musl else "gnu" if machine.glibc else "none"
    wanted = (_SYSTEMS.get(machine.system, machine.system), "aarch64" if machine.arm else "x86_64", libc)
    every = ("--all-versions", "--all-platforms", "--all-arches")
    keys = {}
    for build in json.loads(_uv("list", "--only-downloads", *every, "--output-format=json")):
        if (build["os"], build["arch"], build["libc"]) == wanted and build["variant"] in _BUILDS:
            text = build["implementation"].removeprefix("cpython") + build["version"] + _BUILDS[build["variant"]]
            if version := Version.parse(text):
                keys[version] = build["key"]
    return keys


def _fetch(version: Version, machine: Machine, downloads: Path, draft: Path, final: Path) -> Path:
    key = _keys(machine)[version]
    _uv("install", key, "--install-dir", draft, "--no-bin", "--no-registry")
    return draft / key


UV = Supplier("uv", lambda machine, downloads: set(_keys(machine)), _fetch)
