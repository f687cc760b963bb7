"""A run's variables and arguments, from its plan and what was built for it."""

import os
from collections.abc import Mapping

from whybreak.builders import Provision
from whybreak.model.plan import HOME, PROJECT, TEMPORARY, Plan


class Places:
    """Fills a plan's placeholders with one run's own folders."""

    def __init__(self, *, project: str, temporary: str, home: str) -> None:
        self._folders = {PROJECT: project, TEMPORARY: temporary, HOME: home}

    def fill(self, text: str) -> str:
        if "\0" in text:
            for placeholder, folder in self._folders.items():
                text = text.replace(placeholder, folder)
        return text


def environment_of(
    base: Mapping[str, str], plan: Plan, provision: Provision, places: Places, separator: str = os.pathsep
) -> dict[str, str]:
    """`base`, then the plan's variables, then those of what was built."""
    merged = {**base, **plan.variables, **provision.variables}
    environment = {name: places.fill(value) for name, value in merged.items() if value is not None}
    if provision.path:
        environment["PATH"] = separator.join([*map(str, provision.path), environment.get("PATH", os.defpath)])
    return environment
