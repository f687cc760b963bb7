"""The differences of every kind between two sides, and the plan of any mix of them."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from whybreak.engine.setups import Setups
from whybreak.errors import InputError
from whybreak.factors.factor import Context, Factor
from whybreak.model.difference import Difference, Pieces, Releases
from whybreak.model.options import Options
from whybreak.model.plan import Plan
from whybreak.model.report import NotVaried
from whybreak.model.setup import Pair, Part, Setup


def compare(setups: Setups, context: Context) -> "Comparison":
    by_kind: dict[str, list[Pair[Part]]] = {}
    for good, bad in setups.pairs:
        for kind, pair in _paired(good, bad):
            by_kind.setdefault(kind, []).append(pair)
    if context.options.config_output and "config" not in by_kind:
        raise InputError("--config-output needs a pair of config files. For dotenv files, add --format dotenv-file.")
    factors = [importlib.import_module(f"whybreak.factors.{k}").compare(p, context) for k, p in by_kind.items()]
    notes = [note for setup in (*setups.good, *setups.bad) for note in setup.notes]
    return Comparison(factors, context.options, notes)


def _paired(good: Setup | None, bad: Setup | None) -> Iterator[tuple[str, Pair[Part]]]:
    goods, bads = ([*setup.parts] if setup else [] for setup in (good, bad))
    if good and bad and not {part.kind for part in goods} & {part.kind for part in bads}:
        raise InputError(
            f"{good.label} was read as {_title(goods)} and {bad.label} as {_title(bads)}, which cannot be compared. "
            "Each --good pairs up with a --bad in order. Check that, or give --format."
        )
    for kind in dict.fromkeys(part.kind for part in (*goods, *bads)):
        ones, others = ([part for part in side if part.kind == kind] for side in (goods, bads))
        for index in range(max(len(ones), len(others))):
            yield kind, Pair(*(side[index] if index < len(side) else None for side in (ones, others)))


def _title(parts: Sequence[Part]) -> str:
    titles = {"env": "variables", "pypi": "Python packages", "npm": "npm packages", "runtime": "a version file"}
    return titles.get(parts[0].kind, parts[0].kind) if parts else "empty"


def _needs(differences: Sequence[Difference]) -> list[tuple[str, str]]:
    """The keys of each difference that needs another of these, and of that other."""
    keys = {difference.key for difference in differences}
    pairs = [(d.key, key) for d in differences for key in d.requires]
    pairs += [(key, d.key) for d in differences for key in d.required_by]
    return [pair for pair in pairs if keys.issuperset(pair)]


def _reached(starts: Sequence[str], steps: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Each key that some steps lead to, with the start that they lead from."""
    onward: dict[str, list[str]] = {}
    for one, other in steps:
        onward.setdefault(one, []).append(other)
    origins, waiting = {start: start for start in starts}, [*starts]
    for key in waiting:
        fresh = [other for other in onward.get(key, ()) if other not in origins]
        origins |= dict.fromkeys(fresh, origins[key])
        waiting += fresh
    return origins


def _left_out(differences: Sequence[Difference], options: Options) -> dict[str, str]:
    """The reasons, by key. Applied without what it needs, a difference would be blamed for an incoherent mix."""
    names, needs = {d.key: d.change.name for d in differences}, _needs(differences)

    def matching(globs: Sequence[str]) -> list[str]:
        return [
            key
            for key, name in names.items()
            if any(name == glob or fnmatchcase(name, glob) or name.startswith(f"{glob}/") for glob in globs)
        ]

    wanted = _reached(matching(options.only), needs) if options.only else names
    reasons = {key: "left out by --only" for key in names if key not in wanted}
    for key, origin in _reached(matching(options.ignore), [(needed, needy) for needy, needed in needs]).items():
        reasons[key] = (
            "left out by --ignore" if key == origin else f"it needs {names[origin]}, which --ignore leaves out"
        )
    return reasons


class Comparison:
    """A difference that `--only` or `--ignore` leaves out keeps its good value in every trial."""

    def __init__(self, factors: Sequence[Factor], options: Options, notes: Sequence[str]) -> None:
        self._factors, self._options, self._source_notes = factors, options, notes
        self.notes = list(dict.fromkeys([*notes, *(note for factor in factors for note in factor.notes)]))
        self.not_varied = [entry for factor in factors for entry in factor.not_varied]
        owned = [(difference, factor) for factor in factors for difference in factor.differences]
        reasons = _left_out([difference for difference, _ in owned], options)
        self.not_varied += [NotVaried(d.change.name, reasons[d.key]) for d, _ in owned if d.key in reasons]
        self.differences = [difference for difference, _ in owned if difference.key not in reasons]
        self._owners = {difference.key: factor for difference, factor in owned}

    @property
    def count(self) -> int:
        return len(self.differences) + len(self.not_varied)

    def requires(self) -> dict[int, list[int]]:
        """By position in `differences`."""
        position = {difference.key: index for index, difference in enumerate(self.differences)}
        needs: dict[int, list[int]] = {}
        for needy, needed in _needs(self.differences):
            needs.setdefault(position[needy], []).append(position[needed])
        return needs

    def _shares(self, chosen: Sequence[Difference]) -> Iterator[tuple[Factor, list[Difference]]]:
        return ((factor, [d for d in chosen if self._owners[d.key] is factor]) for factor in self._factors)

    def plan(self, chosen: Sequence[Difference]) -> Plan:
        plan = Plan(variables=dict(self._options.env))
        for factor, share in self._shares(chosen):
            plan = factor.add_to(plan, share)
        return plan

    def split(self, difference: Difference) -> Pieces | Releases | None:
        return self._owners[difference.key].split(difference)

    def widened(self) -> "Comparison | None":
        wider = [factor.widened() for factor in self._factors]
        factors = [new or old for new, old in zip(wider, self._factors, strict=True)]
        return Comparison(factors, self._options, self._source_notes) if any(wider) else None

    def values(self) -> list[tuple[str, str]]:
        return [*self._options.env.items(), *(item for factor in self._factors for item in factor.values())]

    def repros(self, chosen: Sequence[Difference], path: Path) -> dict[Path, bytes]:
        """The files for `--write-repro`. Where the search spans several, `path` gets the one that its name suits."""
        shares = self._by_file(chosen)
        if len(self._by_file(self.differences)) == 1:
            data = self._owners[chosen[0].key].repro(chosen, path) if chosen else None
            return {} if data is None else {path: data}
        files: dict[Path, bytes] = {}
        for name in sorted(shares, key=lambda name: f".{name.rpartition('.')[2]}" not in path.name):
            beside = path.with_name(f"{path.name}.{name.replace('/', '-').lstrip('.-')}")
            for target in (beside,) if path in files else (path, beside):
                try:
                    data = self._owners[shares[name][0].key].repro(shares[name], target)
                except InputError:
                    continue
                files |= {} if data is None else {target: data}
                break
        return files

    @staticmethod
    def _by_file(differences: Sequence[Difference]) -> dict[str, list[Difference]]:
        """Each config file has a repro of its own, and so has each other kind."""
        shares: dict[str, list[Difference]] = {}
        for difference in differences:
            change = difference.change
            usual = "requirements.txt" if change.kind == "pypi" else change.kind
            shares.setdefault(change.file if change.kind == "config" and change.file else usual, []).append(difference)
        return shares

    def kept(self, chosen: Sequence[Difference]) -> Mapping[Path, bytes]:
        return {path: data for factor, share in self._shares(chosen) for path, data in factor.keep(share).items()}
