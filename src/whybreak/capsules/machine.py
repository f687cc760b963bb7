"""Record the operating system, its time zone and locale, and the versions of its tools."""

import json
import locale
import platform
import re
import shutil
import subprocess
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from whybreak import system
from whybreak.capsules.fields import fitting
from whybreak.capsules.privacy import Private
from whybreak.model.capsule import Machine, TimeZone

PACKAGE_MANAGERS = {"npm": "", "uv": "", "yarn": "yarn.lock", "pnpm": "pnpm-lock.yaml", "poetry": "poetry.lock"}
BUILD_TOOLS = {"git": "", "make": "", "cc": "", "cmake": "CMakeLists.txt", "rustc": "Cargo.toml", "go": "go.mod"}
"""Each with the file that a project must have for it to be asked, where asking is slow."""
NOT_INSTALLED = " is not installed"
PATIENCE = 5.0
_NO_DOWNLOADS = {"COREPACK_ENABLE_NETWORK": "0", "RUSTUP_AUTO_INSTALL": "0", "GOTOOLCHAIN": "local"}


def record_machine(project: Path, environment: Mapping[str, str]) -> Machine:
    names = [name for name, sign in (PACKAGE_MANAGERS | BUILD_TOOLS).items() if (project / sign).exists()]
    with ThreadPoolExecutor(len(names)) as pool:
        versions = pool.map(lambda name: _version_of(name, environment), names)
    return Machine(
        os=_os_name(),
        architecture=platform.machine(),
        libc=" ".join(platform.libc_ver()).strip() or None,
        time_zone=None if "TZ" in environment else _time_zone(),
        locale=_locale(environment),
        tools={name: version for name, version in zip(names, versions, strict=True) if version},
    )


def _os_name() -> str:
    """Not the kernel's release, which can hold the name of whoever built it."""
    with suppress(OSError):
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    if release := platform.mac_ver()[0]:
        return f"macOS {release}"
    return f"Windows {platform.release()}" if system.WINDOWS else platform.system()


def _time_zone() -> str | None:
    import tzlocal

    with suppress(LookupError, ValueError, OSError, Private), warnings.catch_warnings(action="ignore"):
        return fitting(tzlocal.get_localzone_name() or "UTC", TimeZone, "such a time zone")
    return None


def _locale(environment: Mapping[str, str]) -> str:
    named = (environment.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG"))
    name = next(filter(None, named), locale.setlocale(locale.LC_CTYPE) if system.WINDOWS else "C")
    return name if name in ("C", "POSIX") or system.has_locale(name) else name + NOT_INSTALLED


def _version_of(name: str, environment: Mapping[str, str]) -> str | None:
    if not (program := shutil.which(name, path=environment.get("PATH"))):
        return None
    with suppress(OSError, ValueError, KeyError):  # reading a Node tool's manifest is far quicker than starting it
        manifest = json.loads((Path(program).resolve().parent.parent / "package.json").read_bytes())
        if manifest["name"] == name:
            return str(manifest["version"])
    with suppress(OSError, subprocess.SubprocessError):
        said = subprocess.run(
            [program, "version" if name == "go" else "--version"],
            env={**environment, **_NO_DOWNLOADS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            check=True,
        )
        if found := re.search(rb"\d+(?:\.\d+)+", said.stdout):
            return found[0].decode()
    return None
