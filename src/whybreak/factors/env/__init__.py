"""Environment variables as differences."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whybreak import system
from whybreak.builders.locale import can_provide
from whybreak.errors import InputError
from whybreak.factors.env import pieces
from whybreak.factors.env.places import MACHINE_NAMES, SHELL_STATE, harmless_form, is_missing_place
from whybreak.factors.factor import Context, Factor
from whybreak.model.difference import Difference, Pieces
from whybreak.model.plan import HOME, PROJECT, Locale, Plan
from whybreak.model.report import Change, NotVaried
from whybreak.model.setup import Pair, Unknown, Variables

Snapshot = Mapping[str, str | Unknown]
ELSEWHERE = "names places on another machine"
_LOCALE_NAME = re.compile(r"LANG|LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME)")
_PLAIN = re.compile(r"[\w@%+=:,./-]*")


def compare(pairs: Sequence[Pair[Variables]], context: Context) -> Factor:
    good: dict[str, str | Unknown] = {}
    bad: dict[str, str | Unknown] = {}
    for pair in pairs:
        sides = [_snapshot(pair.good, pair.bad, context), _snapshot(pair.bad, pair.good, context)]
        if system.WINDOWS or any(part and part.ignore_case for part in (pair.good, pair.bad)):
            # A name from Windows takes the other side's spelling.
            leading = sides if pair.good and pair.good.ignore_case else sides[::-1]
            spelling = {name.upper(): name for side in leading for name in side} | {"PATH": "PATH"}
            sides = [
                {spelling[name.upper()]: value for name, value in side.items()}
                if system.WINDOWS or (part and part.ignore_case)
                else side
                for part, side in zip((pair.good, pair.bad), sides, strict=True)
            ]
        good |= sides[0]
        bad |= sides[1]
    return VariableFactor(good, bad, context, with_places=False)


def _snapshot(part: Variables | None, other: Variables | None, context: Context) -> Snapshot:
    if part is not None:
        return part.values
    assert other is not None
    return {name: value for name, value in context.inherited.items() if other.complete or name in other.values}


def _shown(value: str | None) -> str | None:
    return value and value.replace(PROJECT, "$PROJECT").replace(HOME, "$HOME")


class VariableFactor(Factor):
    """A trial drops every name that either snapshot has, and applies the chosen values."""

    def __init__(self, good: Snapshot, bad: Snapshot, context: Context, *, with_places: bool) -> None:
        self._snapshots, self._context, self._with_places = (good, bad), context, with_places
        self._known = [{n: v for n, v in side.items() if isinstance(v, str)} for side in (good, bad)]
        self._base: dict[str, str | None] = {}
        self._holds_places = False
        self.differences: list[Difference] = []
        self.not_varied: list[NotVaried] = []
        for name in sorted({*good, *bad}):
            self._add(name, good.get(name), bad.get(name))
        locales = sorted({v for side in self._known for n, v in side.items() if v and _LOCALE_NAME.fullmatch(n)})
        self.notes = [
            f"The locale {name} is not installed and cannot be built here, so it acts as C."
            for name in locales
            if context.site and context.site.is_host and not can_provide(name)
        ]

    def _add(self, name: str, old: str | Unknown | None, new: str | Unknown | None) -> None:
        supplied = self._context.options.env.get(name)
        if name in SHELL_STATE:
            self._hold(name, old != new, "set anew by every shell")
        elif isinstance(old, Unknown) or isinstance(new, Unknown):
            self._add_unknown(name, old, new, supplied)
        elif supplied is not None:
            self._hold(name, old != new, "fixed by --env")
        elif self._is_place(name, old, new) and not self._with_places:
            self._holds_places = True
            self._hold(name, old != new, ELSEWHERE)
            if old is not None and not self._is_place(name, old):
                self._base[name] = old
        else:
            self._vary(name, old, new)

    def _add_unknown(
        self, name: str, old: str | Unknown | None, new: str | Unknown | None, supplied: str | None
    ) -> None:
        """A masked value takes `--env`, else the other side's value, else this machine's."""
        unknown = old if isinstance(old, Unknown) else new
        assert isinstance(unknown, Unknown)
        if isinstance(old, Unknown) and isinstance(new, Unknown):
            self._hold(name, old.digest is None or old.digest != new.digest, new.reason)
            self._base |= {name: supplied} if supplied is not None else {}
        elif supplied is not None:
            self._vary(name, *(supplied if isinstance(value, Unknown) else value for value in (old, new)))
        else:
            self._hold(name, True, f"{unknown.reason}; supply it with --env NAME=value")
            known = new if old is unknown else old
            if isinstance(known, str) and not self._is_place(name, known):
                self._base[name] = known

    def _is_place(self, name: str, *values: str | None) -> bool:
        here = self._context.inherited.get(name)
        return any(
            value != here and (name in MACHINE_NAMES or (value and is_missing_place(name, value))) for value in values
        )

    def _hold(self, name: str, differs: bool, reason: str) -> None:
        if differs:
            self.not_varied.append(NotVaried(name, reason))

    def _vary(self, name: str, old: str | None, new: str | None) -> None:
        self._base[name] = self._applied(name, old, side=0)
        if old != new:
            place = self._with_places and self._is_place(name, old, new)
            note = "This rests on a path, which may mean something else on the other machine." if place else None
            change = Change("env", name, _shown(old), _shown(new), note=note)
            self.differences.append(Difference(f"env:{name}", change, payload=(old, new)))

    def _applied(self, name: str, value: str | None, side: int) -> str | None:
        return harmless_form(name, value, self._known[side]) if value and self._with_places else value

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        variables = self._base | {d.change.name: self._applied(d.change.name, _sides(d)[1], side=1) for d in chosen}
        names = (name for name in variables if name.startswith("L") and _LOCALE_NAME.fullmatch(name))
        locales = sorted({value for name in names if (value := variables[name])})
        return plan.adding(*map(Locale, locales), variables=variables)

    def split(self, difference: Difference) -> Pieces | None:
        old, new = _sides(difference)
        found = pieces.split(difference.change.name, old, new)
        if found is None:
            return None
        labels, mix = found

        def apply(chosen: Sequence[int]) -> Difference:
            value = mix(chosen)
            return replace(difference, change=structs.replace(difference.change, bad=value), payload=(old, value))

        return Pieces([_shown(label) or "" for label in labels], apply)

    def widened(self) -> Factor | None:
        return VariableFactor(*self._snapshots, self._context, with_places=True) if self._holds_places else None

    def values(self) -> Iterable[tuple[str, str]]:
        return (item for side in self._known for item in side.items())

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes:
        variables = self._base | {difference.change.name: _sides(difference)[1] for difference in chosen}
        values = {name: _shown(value) or "" for name, value in variables.items() if value is not None}
        if path.suffix.lower() in (".json", ".yaml", ".yml", ".toml", ".ini"):
            raise InputError(f"--write-repro {path}: variables are written as a dotenv file. Choose another name.")
        lines = [f"# unset {d.change.name}\n" for d in chosen if d.change.bad is None]
        lines += [f"{name}={_quoted(value)}\n" for name, value in values.items()]
        return "".join(lines).encode("utf-8", "surrogateescape")


def _sides(difference: Difference) -> tuple[str | None, str | None]:
    assert isinstance(difference.payload, tuple)
    return difference.payload


def _quoted(value: str) -> str:
    """In a form that a dotenv reader and a shell read alike, wherever there is one."""
    if _PLAIN.fullmatch(value):
        return value
    if not re.search(r"['\\\r]", value):
        return f"'{value}'"
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'
