"""Find where a command's Python packages lie, without running it."""

import shutil
from collections.abc import Mapping
from pathlib import Path


def site_packages(program: str, environment: Mapping[str, str]) -> list[Path]:
    """The package folders beside the command itself, beside `python` on PATH, and in VIRTUAL_ENV."""
    programs = (shutil.which(name, path=environment.get("PATH")) for name in (program, "python", "python3"))
    prefixes = [Path(found).absolute().parent.parent for found in programs if found]
    prefixes += [Path(environment["VIRTUAL_ENV"])] if environment.get("VIRTUAL_ENV") else []
    patterns = ("lib/python*/*-packages", "Lib/site-packages")
    return [folder for prefix in dict.fromkeys(prefixes) for pattern in patterns for folder in prefix.glob(pattern)]
