"""This machine as a place to build in."""

import os
import platform
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

_PASSED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "COMSPEC", "PATHEXT", "CC", "CXX")


def platform_key() -> str:
    return "-".join(filter(None, [sys.platform, platform.machine(), *platform.libc_ver()]))


class Host:
    is_host = True

    def __init__(self, *, trusted: bool = True) -> None:
        self._stranger = not trusted
        self.trusted = True  # whoever builds here has chosen to run the code

    @property
    def key(self) -> str:
        return platform_key() + "-unsandboxed" * self._stranger

    def execute(
        self,
        argv: Sequence[str],
        *,
        variables: Mapping[str, str],
        folder: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> "subprocess.CompletedProcess[bytes]":
        environment = {name: os.environ[name] for name in _PASSED if name in os.environ}
        path = os.pathsep.join(filter(None, [variables.get("PATH"), environment.get("PATH")]))
        environment |= {**variables, "PATH": path}
        return subprocess.run(
            argv, env=environment, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
