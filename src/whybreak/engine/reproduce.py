"""A shell line that shows the failure."""

import re
import shlex
from collections.abc import Mapping, Sequence

from whybreak.model.difference import Difference
from whybreak.model.plan import Plan
from whybreak.report.redact import Redactor
from whybreak.trial.hints.knowledge import is_label

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
MOST_SHARED = 12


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


def reproduce_line(
    cause: Sequence[Difference],
    plan: Plan,
    varied: Sequence[Difference],
    inherited: Mapping[str, str],
    command: Sequence[str],
    folder: str | None,
    redactor: Redactor,
) -> str | None:
    """The cause's variables, and those that both setups have and this shell lacks. None if it takes more."""
    if not command or any(difference.change.kind != "env" for difference in cause):
        return None
    members = [difference.change.name for difference in cause]
    differing = {difference.change.name for difference in varied}
    shared = [n for n, v in plan.variables.items() if n not in differing and v != inherited.get(n) and not is_label(n)]
    values = {name: plan.variables[name] for name in (*members, *shared[: MOST_SHARED * (len(shared) <= MOST_SHARED)])}
    values |= {d.change.name: d.change.bad for d in cause if "\0" in (values[d.change.name] or "")}
    unset = [word for name, value in values.items() if value is None for word in ("-u", quote(name))]
    odd = not all(map(_NAME.fullmatch, values))
    words = ["env", *unset] if unset or odd else []
    for name, value in values.items():
        if value is not None and "\0" not in value:
            words.append(f"{quote(name)}={quote(redactor.value(name, value))}")
    words += (quote(redactor.text(word).replace("\0", "")) for word in command)
    return " ".join([f"cd {quote(folder)} &&", *words] if folder else words)
