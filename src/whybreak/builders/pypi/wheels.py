"""Build a wheel from source, through the site, so with no credentials.

A sandbox has no network, so what the build requires is fetched for it beforehand.
"""

import json
import tomllib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from packaging.requirements import Requirement

from whybreak import system
from whybreak.builders.pypi.target import output_of
from whybreak.builders.runtime import Interpreter
from whybreak.errors import BuildError
from whybreak.runners.runner import Site

_LEGACY = {"requires": ["setuptools>=40.8.0", "wheel"], "build-backend": "setuptools.build_meta:__legacy__"}
_CALL_HOOK = """
import functools, importlib, json, os, sys
settings, hook, *arguments = sys.argv[1:]
settings = json.loads(settings)
sys.path[:0] = map(os.path.abspath, settings.get("backend-path", ()))
module, _, inner = settings["build-backend"].partition(":")
backend = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
print("\\nresult " + json.dumps(getattr(backend, hook, list)(*arguments)))
"""
"""PEP 517."""


def build_wheel(
    name: str,
    source: Path,
    work: Path,
    python: Interpreter,
    site: Site,
    environment_with: Callable[[Sequence[Requirement]], AbstractContextManager[Path]],
) -> Path:
    """`source` lies within `work`, which is all that the build may write to."""
    failed = f"{name} cannot be built from source for Python {python.version}."

    def call(requires: list[str], *hook: str) -> str:
        tools = list(map(Requirement, requires))
        if any(tool.url for tool in tools):
            raise BuildError(failed, "Its build requires a package from a URL.")
        with environment_with(tools) as environment:
            scripts = environment / system.SCRIPTS
            done = site.execute(
                [str(scripts / "python"), "-I", "-c", _CALL_HOOK, json.dumps(settings), *hook],
                variables={"PATH": str(scripts)},
                folder=source,
                writable=[work],
                readable=[environment, *python.folders],
            )
        if done.returncode:
            raise BuildError(failed, output_of(done))
        return done.stdout.decode(errors="replace").rpartition("\nresult ")[2].partition("\n")[0]

    try:
        stated = source / "pyproject.toml"
        table = tomllib.loads(stated.read_text("utf-8")) if stated.is_file() and not stated.is_symlink() else {}
        settings = _LEGACY | table.get("build-system", {})
        requires = list(settings["requires"])
        requires += json.loads(call(requires, "get_requires_for_build_wheel"))
        (work / "wheel").mkdir()
        call(requires, "build_wheel", str(work / "wheel"))
        [wheel] = (path for path in (work / "wheel").glob("*.whl") if path.resolve() == path)
    except (ValueError, TypeError, OSError) as error:
        raise BuildError(failed, str(error)) from None
    return wheel
