"""What every place that runtimes come from provides."""

import platform
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from whybreak.builders.runtime.probe import execute_on
from whybreak.builders.runtime.versions import Version
from whybreak.errors import BuildError
from whybreak.runners.runner import Site

_URL = re.compile(r"\b[a-z][a-z+]*://[^\s\"')]+")


@dataclass(frozen=True)
class Machine:
    """What a runtime must be built for."""

    system: str
    """`linux`, `darwin` or `win32`."""
    arm: bool
    glibc: str | None
    """Its version. On Linux, None means musl."""

    @staticmethod
    def of(site: Site) -> "Machine":
        if site.is_host:
            library, version = platform.libc_ver()
            system, processor, glibc = sys.platform, platform.machine(), version if library == "glibc" else None
        else:
            words = execute_on(site, ["sh", "-c", "uname -m; getconf GNU_LIBC_VERSION"]).stdout.decode().split()
            system, processor, glibc = "linux", "".join(words[:1]), words[2] if words[1:2] == ["glibc"] else None
        if processor.lower() not in ("x86_64", "amd64", "aarch64", "arm64"):
            raise BuildError(f"there are no builds for {processor or 'an unknown processor'}")
        return Machine(system, processor.lower() in ("aarch64", "arm64"), glibc)

    @property
    def musl(self) -> bool:
        return self.system == "linux" and self.glibc is None


@dataclass(frozen=True)
class Supplier:
    """Both functions raise BuildError. Neither runs any code that it has fetched."""

    title: str
    releases: Callable[[Machine, Path], set[Version]]
    """Takes a folder in which to keep downloads."""
    fetch: Callable[[Version, Machine, Path, Path, Path], Path]
    """Takes that folder, an empty one to work in, and the final place. Gives the folder to move there."""


def output_of(argv: Sequence[str | Path]) -> str:
    """Run a fetching tool with the user's own configuration.

    Only the line that sums up an error is kept, less any URL: the rest names the registry, even its password.
    """
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
    except OSError as error:
        raise BuildError(f"{Path(argv[0]).name} does not start ({error.strerror})") from None
    if done.returncode:
        output = _URL.sub("the registry", done.stderr).strip()
        lines = [line for line in output.splitlines() if "error" in line.lower()] or output.splitlines()
        raise BuildError(lines[0].strip()[:200] if lines else f"exit status {done.returncode}")
    return done.stdout
