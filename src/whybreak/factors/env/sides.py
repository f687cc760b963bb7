"""Put the two snapshots of a pair on one footing, so that their forms alone make no difference."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whybreak import system
from whybreak.factors.env.places import MACHINE_NAMES
from whybreak.factors.factor import Context
from whybreak.model.env import Dump
from whybreak.model.setup import Pair, Unknown, Variables

Snapshot = dict[str, str | Unknown]


@dataclass
class Side:
    values: Snapshot = field(default_factory=dict)
    complete: bool = False

    def lacks_by_chance(self, name: str) -> bool:
        """A dotenv file that does not name PATH or HOME does not mean to unset it."""
        return name in MACHINE_NAMES and not self.complete and name not in self.values


def sides_of(pairs: Sequence[Pair[Variables]], context: Context) -> tuple[Side, Side, list[str]]:
    """Good, bad, and notes. A later pair's values go on top of an earlier one's."""
    sides, notes = (Side(), Side()), []
    for pair in pairs:
        parts = pair.good, pair.bad
        values = [_snapshot(part, other, context.inherited) for part, other in (parts, parts[::-1])]
        step = _step_of(parts, context.command)
        for at, part in enumerate(parts):
            if isinstance(part, Dump):
                _rejoin(part, values[at], values[1 - at])
                notes += _move_to_step(part, values[at], step)
        values = _in_one_spelling(parts, values)
        for at, part in enumerate(parts):
            if isinstance(part, Dump) and part.omits:
                unlisted = filter(re.compile(part.omits.pattern).fullmatch, values[1 - at].keys() - values[at].keys())
                values[at] |= dict.fromkeys(unlisted, Unknown(part.omits.reason))
        for side, part, own in zip(sides, parts, values, strict=True):
            side.values |= own
            side.complete |= part is None or part.complete
    return *sides, notes


def _snapshot(part: Variables | None, other: Variables | None, here: Mapping[str, str]) -> Snapshot:
    if isinstance(part, Dump) and sys.getfilesystemencoding() != "utf-8":
        return {n: _as_held(v) if isinstance(v, str) else v for n, v in part.values.items()}
    if part is not None:
        return dict(part.values)
    assert other is not None
    return {name: value for name, value in here.items() if other.complete or name in other.values}


def _as_held(value: str) -> str:
    """As `os.environ` would hold the same bytes."""
    return os.fsdecode(value.encode("utf-8", "surrogateescape"))


def _rejoin(part: Dump, values: Snapshot, other: Snapshot) -> None:
    """Where the other side has as one value the very lines that were read as several variables, they are one."""
    if not part.by_lines:
        return
    names = list(values)
    for at, name in enumerate(names):
        joined, whole = values.get(name), other.get(name)
        if isinstance(joined, str) and isinstance(whole, str) and whole.startswith(f"{joined}\n"):
            end = at + 1
            while end < len(names) and len(joined) < len(whole):
                joined += f"\n{names[end]}={values.get(names[end])}"
                end += 1
            if joined == whole:
                values[name] = whole
                for inner in names[at + 1 : end]:
                    del values[inner]


def _step_of(parts: Sequence[Variables | None], command: Sequence[str]) -> str | None:
    """The script of the CI step that matters: the one that runs the command, or else the one that failed."""
    dumps = [part for part in parts[::-1] if isinstance(part, Dump)]
    failed = [dump.failed_step for dump in dumps if dump.failed_step]
    scripts = (*failed, *(script for dump in dumps for script in dump.steps))
    return next((s for s in scripts if command and " ".join(command) in s), failed[0] if failed else None)


def _move_to_step(part: Dump, values: Snapshot, step: str | None) -> list[str]:
    changes = part.steps.get(step or "", {})
    for name, value in changes.items():
        if value is None:
            values.pop(name, None)
        else:
            values[name] = value
    title = (step or "").partition("\n")[0]
    return [f"{part.label}: {', '.join(changes)} as set for the step `{title}`."] if changes else []


def _in_one_spelling(parts: Sequence[Variables | None], values: list[Snapshot]) -> list[Snapshot]:
    """A name from Windows takes the other side's spelling."""
    loose = [system.WINDOWS or bool(part and part.ignore_case) for part in parts]
    if not any(loose):
        return values
    leading_last = values if loose[0] else values[::-1]
    spelling = {name.upper(): name for side in leading_last for name in sorted(side, reverse=True)} | {"PATH": "PATH"}
    return [
        {spelling[name.upper()]: value for name, value in side.items()} if is_loose else side
        for side, is_loose in zip(values, loose, strict=True)
    ]
