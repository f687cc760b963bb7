"""A shell line that shows the failure."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence

from whybreak.model.difference import Difference
from whybreak.model.plan import HOME, PROJECT, TEMPORARY, Plan
from whybreak.report.redact import Redactor
from whybreak.runners.runner import Entrance
from whybreak.trial.hints.knowledge import is_label

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_IN_A_SHELL = {HOME: '"$HOME"', PROJECT: '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"'}
MOST_OTHERS = 12


def quote(word: str) -> str:
    """As `shlex.quote`, but control codes and stray bytes are spelled out, so that the line stays one line."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        c
        if c.isprintable() and c not in "'\\"
        else "".join(f"\\x{b:02x}" for b in c.encode("utf-8", "surrogateescape"))
        for c in word
    )
    return "$'" + "".join(plain).replace("\\x0a", "\\n").replace("\\x09", "\\t") + "'"


def _word(text: str) -> str:
    """A trial's own folders are found by the shell that runs the line."""
    parts = re.split(f"({HOME}|{PROJECT})", text)
    return "".join(_IN_A_SHELL.get(part) or quote(part) for part in parts if part) or "''"


def reproduce_line(
    cause: Sequence[Difference],
    plan: Plan,
    varied: Sequence[Difference],
    inherited: Mapping[str, str],
    entrance: Entrance,
    command: Sequence[str],
    folder: str | None,
    redactor: Redactor,
    may_read: Callable[[str], bool],
) -> str | None:
    """The cause's variables, and those of the good setup that this shell lacks. None if it takes more.

    Of the latter, one that differs is given only if the command may read it, and none is if there are many.
    """
    if not command or any(difference.change.kind != "env" for difference in cause):
        return None
    members = [difference.change.name for difference in cause]
    differing = {difference.change.name for difference in varied}
    lacking = [n for n, v in plan.variables.items() if n not in members and v != inherited.get(n) and not is_label(n)]
    shared = [name for name in lacking if name not in differing]
    read = [n for n in filter(may_read, lacking) if (v := plan.variables[n]) is None or redactor.value(n, v) == v]
    others = next((some for some in ({*shared, *read}, read, shared) if len(some) <= MOST_OTHERS), ())
    values = {name: plan.variables[name] for name in (*members, *sorted(others))}
    values |= {d.change.name: d.change.bad for d in cause if TEMPORARY in (values[d.change.name] or "")}
    unset = [word for name, value in values.items() if value is None for word in ("-u", quote(name))]
    odd = not all(map(_NAME.fullmatch, values))
    words = [quote(redactor.text(word)) for word in entrance.client]
    words += ["env", *unset] if unset or odd or entrance.client else []
    for name, value in values.items():
        if value is not None and TEMPORARY not in value:
            words.append(f"{quote(name)}={_word(redactor.value(name, value))}")
    words += (_word(redactor.text(word)) for word in (*entrance.entrypoint, *command))
    return " ".join([f"cd {quote(folder)} &&", *words] if folder and not entrance.client else words)
