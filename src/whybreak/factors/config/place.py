"""Where trials see a candidate."""

import os
from collections.abc import Sequence
from pathlib import Path

from whybreak.errors import InputError
from whybreak.factors.factor import Context
from whybreak.model.config import ConfigFile
from whybreak.model.options import StrPath

Files = tuple[ConfigFile, ConfigFile]


def places(pairs: Sequence[Files], context: Context) -> list[Path]:
    """One for each pair. `--config-output` is for the only pair, or for the only one that lies outside the project."""
    found = [_home(good, bad, context) for good, bad in pairs]
    if output := context.options.config_output:
        takers = [index for index, home in enumerate(found) if home is None or len(found) == 1]
        if len(takers) != 1:
            raise InputError("--config-output takes one config file. Keep all but one of them inside the project.")
        found[takers[0]] = output_path(output, context.project)
    for (good, bad), path in zip(pairs, found, strict=True):
        if path is None and any(_inside(file.path, context.project) for file in (good, bad)):
            raise InputError(
                f"The command names the one of {good.label} and {bad.label} that lies outside the project, where "
                "trials cannot replace it. Have it read the other one, or a new path that --config-output names."
            )
        if path is None:
            raise InputError(
                f"Neither {good.label} nor {bad.label} lies in the project ({context.project}). "
                "Name the path that the command reads with --config-output."
            )
        if found.count(path) > 1:
            raise InputError(f"Two pairs of config files would both be tried at {path}. Give only one of them.")
        if context.options.in_place and is_users(path, context):
            raise InputError(
                f"--in-place never writes over a file of yours, and {os.path.relpath(path)} is one. "
                "Have the command read a new path, and name it with --config-output."
            )
    return [path for path in found if path]


def output_path(output: StrPath, project: Path) -> Path:
    """A link of the project is replaced in each trial's view, and not written through."""
    return _inside(Path(output).absolute(), project) or Path(output).resolve()


def is_users(path: Path, context: Context) -> bool:
    """Whether the project has a file there, which only a trial's own view may replace."""
    return path.is_relative_to(context.project) and os.path.lexists(path)


def _home(good: ConfigFile, bad: ConfigFile, context: Context) -> Path | None:
    """Where the bad file lies, or else the good one. A command that names only the good one reads that."""
    homes = [home for file in (bad, good) if (home := _inside(file.path, context.project))]
    named = {os.path.normpath(context.folder / word) for word in context.named}
    beyond = any(os.fspath(file.path) in named and not _inside(file.path, context.project) for file in (good, bad))
    return next((home for home in homes if os.fspath(home) in named), None if beyond else next(iter(homes), None))


def _inside(path: Path, project: Path) -> Path | None:
    """A link is followed if it stays in the project, so that the command may read either name."""
    real, link = Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name)
    return next((one for one in (real, link) if one.is_relative_to(project)), None)
