"""A bad dotenv file that the program also loads itself would give every trial the bad values."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from whybreak.factors.env.repro import dotenv_text
from whybreak.factors.factor import Context
from whybreak.model.env import Dump
from whybreak.model.plan import Plan
from whybreak.model.setup import Pair, Variables

_REFERENCE = re.compile(r"\$\{(\w+)\}")


def loaded_files(pairs: Sequence[Pair[Variables]], context: Context) -> dict[str, Mapping[str, object]]:
    """By path within the project, the bad value of each name that the file or its partner has."""
    if context.site is None or not context.site.is_host or context.options.in_place:
        return {}
    named = {word.rpartition("/")[2] for word in context.named}
    files: dict[str, Mapping[str, object]] = {}
    for good, bad in ((pair.good, pair.bad) for pair in pairs):
        if isinstance(bad, Dump) and (path := bad.dotenv_path) and (path.name.startswith(".env") or path.name in named):
            path = Path(os.path.realpath(path))
            if path.is_relative_to(context.project) and path.is_file():
                others = good.values if good and not good.complete else ()
                files[path.relative_to(context.project).as_posix()] = {
                    **bad.values,
                    **{name: None for name in others if name not in bad.values},
                }
    return files


def with_loaded(plan: Plan, files: Mapping[str, Mapping[str, object]]) -> Plan:
    """Each file holds the trial's own mix. With all the bad values, it stays as it was written.

    A loader leaves a variable that is set as it is, so `${NAME}` must be filled in as the loader would have.
    """
    written, expanded = {}, dict[str, str]()
    for path, bad in files.items():
        mix = {name: plan.variables[name] for name in bad if name in plan.variables}
        if any(value != bad[name] for name, value in mix.items()):
            plain = {name: value for name, value in mix.items() if value is not None and "\0" not in value}
            written[path] = dotenv_text(plain).encode("utf-8", "surrogateescape")
        for name, value in mix.items():
            if value and "${" in value:
                expanded[name] = _REFERENCE.sub(lambda m: expanded.get(m[1], plan.variables.get(m[1])) or m[0], value)
    return plan.adding(variables=expanded, files=written) if files else plan
