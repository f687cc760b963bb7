"""The locales that trials name."""

import os
import re
from collections.abc import Iterable, Mapping

from whybreak.builders import locale
from whybreak.factors.factor import Context
from whybreak.model.plan import Locale, Plan

_VARIABLES = (
    "LANG",
    *(
        f"LC_{category}"
        for category in """
        ALL ADDRESS COLLATE CTYPE IDENTIFICATION MEASUREMENT MESSAGES MONETARY NAME NUMERIC PAPER TELEPHONE TIME
        """.split()
    ),
)
_EVERYWHERE = re.compile(r"|C|POSIX")


def _named_in(variables: Mapping[str, str | None]) -> set[str]:
    return {value for name in _VARIABLES if (value := variables.get(name)) and not _EVERYWHERE.fullmatch(value)}


def notes_on(snapshots: Iterable[Mapping[str, str]], context: Context) -> list[str]:
    if context.site is None or not context.site.is_host:
        return []
    missing = sorted(name for name in set().union(*map(_named_in, snapshots)) if not locale.is_installed(name))
    return [
        f"The locale {name} is not installed, so it was built for the trials."
        if locale.build(name)
        else f"The locale {name} is not installed and cannot be built here, so it acts as C."
        for name in missing
    ]


def with_locales(plan: Plan, context: Context) -> Plan:
    """LOCPATH is among the plan's variables, so that the line to reproduce the failure has it too."""
    if context.site is None or not context.site.is_host:
        return plan
    if not any(not locale.is_installed(name) and locale.build(name) for name in _named_in(plan.variables)):
        return plan
    final = {**context.inherited, **plan.variables}
    folders = filter(None, [final.get("LOCPATH"), str(locale.folder())])
    # With LOCPATH set, glibc no longer reads its own archive, so the installed ones are needed there too.
    return plan.adding(*map(Locale, sorted(_named_in(final))), variables={"LOCPATH": os.pathsep.join(folders)})
