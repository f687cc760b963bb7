"""Ask an interpreter what it is. Names and folders can mislead: shims, links, virtual environments."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from whybreak.errors import BuildError
from whybreak.runners.runner import Site

PATIENCE = 60
_MARK = "whybreak-probe"
# Both are written for every release, back to Python 2.7 and Node 0.10.
_PYTHON = f"""
import os, sys
v = sys.version_info
family = getattr(getattr(sys, "implementation", None), "name", "cpython").replace("cpython", "")
early = dict(alpha="a%d", beta="b%d", candidate="rc%d").get(v[3])
version = "%s%d.%d.%d%s%s" % (family, v[0], v[1], v[2], early % v[4] if early else "", "t" * ("t" in getattr(sys, "abiflags", "")))
program = os.path.realpath(getattr(sys, "_base_executable", "") or sys.executable)
print("\\n".join(["{_MARK}", version, program, os.path.realpath(getattr(sys, "base_prefix", sys.prefix)), ""]))
"""  # noqa: E501
_NODE = f"""
var fs = require("fs"), path = require("path"), bin = path.dirname(process.execPath), npm = path.join(bin, "npm");
npm = fs.existsSync(npm) ? fs.realpathSync(npm) : "";
console.log(["{_MARK}", process.versions.node, process.execPath, path.dirname(bin), npm].join("\\n"));
"""
_ARGUMENTS = {"python": ("-E", "-S", "-B", "-c", _PYTHON), "node": ("-e", _NODE)}


@dataclass(frozen=True)
class Installation:
    version: str
    program: Path
    prefix: Path
    npm: Path | None
    """The script of the npm that came with a Node."""


def probe(name: str, program: Path | str, environment: Mapping[str, str], folder: Path | None = None) -> Installation:
    """On this machine. A version manager's shim chooses by `environment` and `folder`."""
    quiet = {variable: value for variable, value in environment.items() if variable != "NODE_OPTIONS"}
    try:
        done = subprocess.run(
            [program, *_ARGUMENTS[name]],
            env=quiet,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BuildError(f"it does not start ({getattr(error, 'strerror', 'no answer')})") from None
    return _read(done)


def probe_on(site: Site, name: str, program: Path | str, *readable: Path) -> Installation:
    if site.is_host:
        return probe(name, program, os.environ)
    return _read(execute_on(site, [os.fspath(program), *_ARGUMENTS[name]], readable=readable))


def execute_on(
    site: Site, argv: list[str], *, readable: Sequence[Path] = (), writable: Sequence[Path] = ()
) -> "subprocess.CompletedProcess[bytes]":
    with tempfile.TemporaryDirectory() as empty:
        return site.execute(
            argv, variables={}, folder=Path(empty), writable=[Path(empty), *writable], readable=readable
        )


def _read(done: "subprocess.CompletedProcess[bytes]") -> Installation:
    lines = os.fsdecode(done.stdout).partition(_MARK)[2].splitlines()[1:]
    if done.returncode or len(lines) < 4:
        output = done.stderr.decode(errors="replace").strip()
        raise BuildError(f"it does not start ({output.splitlines()[0][:200] if output else 'no answer'})", output)
    version, program, prefix, npm = lines[:4]
    return Installation(version, Path(program), Path(prefix), Path(npm) if npm.endswith("npm-cli.js") else None)
