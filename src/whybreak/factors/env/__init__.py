"""Environment variables as differences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whybreak import system
from whybreak.errors import InputError
from whybreak.factors.env import locales, pieces, places
from whybreak.factors.env.loaded import loaded_files, with_loaded
from whybreak.factors.env.places import MACHINE_NAMES, SHELL_STATE, Relocation, is_missing_place, is_to_be_created
from whybreak.factors.env.repro import dotenv_text
from whybreak.factors.env.search_path import SearchPath
from whybreak.factors.env.sides import sides_of
from whybreak.factors.factor import Context, Factor
from whybreak.model.difference import Difference, Pieces
from whybreak.model.plan import PROJECT, TEMPORARY, Plan, readable
from whybreak.model.report import Change, NotVaried
from whybreak.model.setup import Pair, Unknown, Variables

ELSEWHERE = "names places on another machine"
RESTS_ON_A_PATH = "This rests on a path, which may mean something else on the other machine."
GOOD, BAD = 0, 1
Value = str | Unknown | None


def compare(pairs: Sequence[Pair[Variables]], context: Context) -> Factor:
    return VariableFactor(pairs, context, with_places=False)


class VariableFactor(Factor):
    """A trial drops every name that either snapshot has, and applies the chosen values.

    A name that is not in `_good` keeps this machine's value.
    """

    def __init__(self, pairs: Sequence[Pair[Variables]], context: Context, *, with_places: bool) -> None:
        good, bad, notes = sides_of(pairs, context)
        self._pairs, self._sides, self._context, self._with_places = pairs, (good, bad), context, with_places
        self._loaded = loaded_files(pairs, context)
        self._known = [{n: v for n, v in side.values.items() if isinstance(v, str)} for side in self._sides]
        self._relocations = [Relocation(self._known[at], complete=self._sides[at].complete) for at in (GOOD, BAD)]
        on_this_machine = context.site is not None and context.site.is_host
        good_path, bad_path = (known.get("PATH") for known in self._known)
        self._path = SearchPath(good_path, bad_path, context) if on_this_machine else None
        self._good: dict[str, str | None] = {}
        self._held_places: set[str] = set()
        self.differences: list[Difference] = []
        self.not_varied: list[NotVaried] = []
        for name in sorted({*good.values, *bad.values}):
            self._add(name, good.values.get(name), bad.values.get(name))
        self._base = {name: self._applied(name, value, GOOD) for name, value in self._good.items()}
        if self._path and good_path and "PATH" not in {*self._base, *context.options.env}:
            self._base |= {} if self._path.own == context.inherited.get("PATH") else {"PATH": self._path.own}
        self._lacking = locales.lacked_by([side for pair in pairs for side in (pair.good, pair.bad) if side])
        self.notes = [*notes, *locales.notes_on([*self._known, context.options.env], self._lacking, context)]

    def _add(self, name: str, old: Value, new: Value) -> None:
        supplied = self._context.options.env.get(name)
        if name in SHELL_STATE:
            self._hold(name, old != new, "set anew by every shell")
        elif isinstance(old, Unknown) or isinstance(new, Unknown):
            self._add_unknown(name, old, new, supplied)
        elif supplied is not None:
            self._hold(name, old != new, "fixed by --env")
        elif not self._with_places and self._is_held_back(name, old, new):
            self._held_places.add(name)
            self._hold(name, old != new, ELSEWHERE, at=old)
        else:
            self._vary(name, old, new)

    def _add_unknown(self, name: str, old: Value, new: Value, supplied: str | None) -> None:
        """A masked value takes `--env`, else the other side's value, else this machine's."""
        if isinstance(old, Unknown) and isinstance(new, Unknown):
            self._hold(name, old.digest is None or old.digest != new.digest, new.reason)
            return
        unknown, known = (old, new) if isinstance(old, Unknown) else (new, old)
        assert isinstance(unknown, Unknown) and not isinstance(known, Unknown)
        if supplied is None:
            self._hold(name, True, f"{unknown.reason}; supply it with --env NAME=value", at=known)
        else:
            self._vary(name, *((supplied, known) if unknown is old else (known, supplied)))

    def _is_held_back(self, name: str, old: str | None, new: str | None) -> bool:
        """Both sides may name a scratch file on purpose. Without it, the command might write to a real one."""
        if not (self._is_place(name, old) or self._is_place(name, new)):
            return False
        return old != new or name in MACHINE_NAMES or not is_to_be_created(old or "", self._context.project)

    def _is_place(self, name: str, value: str | None) -> bool:
        if name not in MACHINE_NAMES and not (value and is_missing_place(name, value)):
            return False
        return value != self._context.inherited.get(name)

    def _hold(self, name: str, differs: bool, reason: str, at: str | None = None) -> None:
        if differs:
            self.not_varied.append(NotVaried(name, reason))
        if at is not None and not self._is_place(name, at):
            self._good[name] = at

    def _vary(self, name: str, old: str | None, new: str | None) -> None:
        self._good[name] = old
        if old == new:
            return
        place = self._with_places and (self._is_place(name, old) or self._is_place(name, new))
        if place and self._applied(name, old, GOOD) == self._applied(name, new, BAD):
            self._hold(name, True, ELSEWHERE)
        else:
            change = Change("env", name, _shown(old), _shown(new), note=RESTS_ON_A_PATH if place else None)
            self.differences.append(Difference(f"env:{name}", change, payload=(old, new)))

    def _applied(self, name: str, value: str | None, side: int) -> str | None:
        """A value as a trial gets it."""
        if name in MACHINE_NAMES:
            here = self._context.inherited.get(name)
            if value is None and self._sides[side].lacks_by_chance(name):
                value = here
            if name in system.TEMPORARY_NAMES and value == here:
                return TEMPORARY  # where it is this machine's, each trial has its own
        if value and self._with_places:
            value = self._relocations[side].of(value)
        return self._path.mended(value) if name == "PATH" and self._path else value

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        changed = {d.change.name: self._applied(d.change.name, _sides(d)[BAD], BAD) for d in chosen}
        plan = plan.adding(variables=self._base | changed)
        plan = places.with_stand_ins(plan, self._context.inherited, self._held_places)
        return locales.with_locales(with_loaded(plan, self._loaded), self._lacking, self._context)

    def split(self, difference: Difference) -> Pieces | None:
        old, new = _sides(difference)
        found = pieces.split(difference.change.name, old, new)
        if found is None:
            return None
        labels, mix = found

        def apply(chosen: Sequence[int]) -> Difference:
            value = mix(chosen)
            change = structs.replace(difference.change, bad=_shown(value))
            return replace(difference, change=change, payload=(old, value))

        return Pieces([_shown(label) or "" for label in labels], apply)

    def widened(self) -> Factor | None:
        if not self._held_places:
            return None
        return VariableFactor(self._pairs, self._context, with_places=True)

    def values(self) -> Iterable[tuple[str, str]]:
        return (item for side in self._known for item in side.items())

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes:
        if path.suffix.lower() in (".json", ".yaml", ".yml", ".toml", ".ini"):
            raise InputError(f"--write-repro {path}: variables are written as a dotenv file. Choose another name.")
        good = {name: _shown(value) for name, value in self._good.items() if value is not None}
        cause = {d.change.name: self._written(d) for d in chosen}
        return dotenv_text(good | cause).encode("utf-8", "surrogateescape")

    def _written(self, difference: Difference) -> str | None:
        """A path within a CI job's checkout was tried within the project."""
        value = self._relocations[BAD].of(difference.change.bad or "") if self._with_places else ""
        moved = PROJECT in value and TEMPORARY not in value
        return value.replace(PROJECT, str(self._context.project)) if moved else difference.change.bad


def _sides(difference: Difference) -> tuple[str | None, str | None]:
    assert isinstance(difference.payload, tuple)
    return difference.payload


def _shown(value: str | None) -> str | None:
    return value and readable(value)
