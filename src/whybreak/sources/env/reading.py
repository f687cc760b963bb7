"""What was read from a dump of any form, and the setup that it makes."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from whybreak.model.env import Dump, Omission
from whybreak.model.setup import Setup, Unknown
from whybreak.report.words import listed

SIGNS_OF_A_SHELL = frozenset({"HOME", "PWD", "SHLVL", "_"})
_MASKED = re.compile(r"\A\*{3,}(?:\n\*{3,})*\Z|(?:[:=]|Bearer |Basic )\*{3,}(?:[@;&]|\Z)|\[MASKED\]|<redacted[>,]")


def is_whole(names: Collection[str]) -> bool:
    """Whether these look like the names of a whole environment."""
    return "PATH" in names and any(name in names for name in SIGNS_OF_A_SHELL)


@dataclass
class Reading:
    values: dict[str, str | Unknown]
    complete: bool = True
    notes: list[str] = field(default_factory=list)
    """Each choice that was made where the text allows two readings."""
    by_lines: bool = False
    omits: Omission | None = None
    ignore_case: bool = False

    def part(self, label: str, *, logged: bool = False) -> Dump:
        """GitHub masks a secret wherever it stands, so there `***` is a mask in any part of a name or value."""
        logged = logged or (self.complete and "GITHUB_ACTIONS" in self.values)
        values = {name: unmasked(value, logged=logged) for name, value in self.values.items() if "***" not in name}
        return Dump(label, values, self.complete, self.ignore_case, self.by_lines, self.omits)

    def remarks(self, label: str) -> tuple[str, ...]:
        notes = list(self.notes)
        if hidden := [name for name in self.values if "***" in name]:
            notes.append(f"the names {listed(hidden)} are masked, so those variables are left out.")
        if raw := [name for name, value in self.values.items() if isinstance(value, str) and has_stray_bytes(value)]:
            notes.append(f"{listed(raw)}: not UTF-8. Trials get the bytes as they are.")
        return tuple(f"{label}: {note}" for note in notes)

    def setup(self, label: str, dotenv_path: Path | None = None) -> Setup:
        return Setup(label, (replace(self.part(label), dotenv_path=dotenv_path),), notes=self.remarks(label))


def unmasked(value: str | Unknown, *, logged: bool) -> str | Unknown:
    masked = isinstance(value, str) and ((logged and "***" in value) or _MASKED.search(value))
    return Unknown() if masked else value


def has_stray_bytes(value: str) -> bool:
    return not value.isascii() and re.search("[\udc80-\udcff]", value) is not None
