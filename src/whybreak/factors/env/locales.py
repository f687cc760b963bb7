"""The locales that trials name."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from whybreak.builders import locale
from whybreak.factors.factor import Context
from whybreak.model.plan import Locale, Plan
from whybreak.model.setup import Variables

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
_UNTRANSLATED = re.compile(r"(C|POSIX|en)(?![A-Za-z])")


def _named_in(variables: Mapping[str, str | None]) -> set[str]:
    return {value for name in _VARIABLES if (value := variables.get(name)) and not _EVERYWHERE.fullmatch(value)}


def lacked_by(sides: Sequence[Variables]) -> set[str]:
    """The locales that are missing wherever they are named. That may be the very cause, so trials must lack them."""
    had = {side.values.get(name) for side in sides if not side.missing_locale for name in _VARIABLES}
    return {side.missing_locale for side in sides if side.missing_locale and side.missing_locale not in had}


def notes_on(snapshots: Iterable[Mapping[str, str]], lacking: set[str], context: Context) -> list[str]:
    if context.site is None or not context.site.is_host:
        return []
    named = set().union(*map(_named_in, snapshots)) - lacking
    return [
        f"The locale {name} is not installed, so it was built for the trials."
        if locale.build(name)
        else f"The locale {name} is not installed and cannot be built here, so it acts as C."
        for name in sorted(named)
        if not locale.is_installed(name)
    ] + [f"The locale {name} was missing where it was captured, so trials lack it too." for name in sorted(lacking)]


def with_locales(plan: Plan, lacking: set[str], context: Context) -> Plan:
    """LOCPATH is among the plan's variables, so that the line to reproduce the failure has it too."""
    if context.site is None or not context.site.is_host:
        return plan
    if lacked := lacking & _named_in(plan.variables):
        return plan.adding(variables={"LOCPATH": os.devnull}) if any(map(locale.is_installed, lacked)) else plan
    if not any(not locale.is_installed(name) and locale.build(name) for name in _named_in(plan.variables)):
        return plan
    final = {**context.inherited, **plan.variables}
    folders = filter(None, [final.get("LOCPATH"), str(locale.folder())])
    # With LOCPATH set, glibc no longer reads its own archive, so the installed ones are needed there too.
    return plan.adding(*map(Locale, sorted(_named_in(final))), variables={"LOCPATH": os.pathsep.join(folders)})


def _of_messages(variables: Mapping[str, str | None]) -> str:
    return variables.get("LC_ALL") or variables.get("LC_MESSAGES") or variables.get("LANG") or "C"


def language_of(plan: Plan, inherited: Mapping[str, str]) -> tuple[str, ...]:
    """Plans that are alike in this get their messages in one language."""
    variables = {**inherited, **plan.variables}
    names = (_of_messages(variables), variables.get("LANGUAGE") or "C")
    return tuple("C" if _UNTRANSLATED.match(name) else name.partition(".")[0] for name in names)


def in_language_of(other: Plan, plan: Plan, inherited: Mapping[str, str]) -> Plan:
    """A plan with another's messages. Its encoding, order of letters and formats stay its own."""
    own, theirs = ({**inherited, **one.variables} for one in (plan, other))
    changes: dict[str, str | None] = {**dict.fromkeys(_VARIABLES), "LANG": own["LC_ALL"]} if own.get("LC_ALL") else {}
    changes |= {"LC_MESSAGES": _of_messages(theirs), "LANGUAGE": theirs.get("LANGUAGE")}
    built = next((one for one in (plan, other) if any(isinstance(need, Locale) for need in one.needs)), None)
    if built is None:
        return plan.adding(variables=changes)
    needs = map(Locale, sorted(_named_in(own | changes)))
    return plan.adding(*needs, variables=changes | {"LOCPATH": built.variables["LOCPATH"]})
