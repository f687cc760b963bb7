"""Read what `--good` and `--bad` name, in pairs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest
from pathlib import Path

from whybreak import sources
from whybreak.errors import InputError
from whybreak.model.captured import CapsuleSetup
from whybreak.model.options import Options, StrPath
from whybreak.model.setup import Recording, Setup, Variables
from whybreak.sources.capsule import is_capsule
from whybreak.sources.document import Document, locate

Source = StrPath | date | Mapping[str, str]
Sources = Source | Sequence[Source] | None


@dataclass(frozen=True)
class Setups:
    pairs: Sequence[tuple[Setup | None, Setup | None]]
    """None stands for this machine's current setup."""
    paths: Sequence[Path]
    """The files that were read, which we must never write."""

    @property
    def good(self) -> list[Setup]:
        return [good for good, _ in self.pairs if good]

    @property
    def bad(self) -> list[Setup]:
        return [bad for _, bad in self.pairs if bad]

    @property
    def trusted(self) -> bool:
        return all(setup.trusted for setup in (*self.good, *self.bad))

    @property
    def recording(self) -> Recording:
        """Of the bad side's run. A capsule's says more than a log's."""
        recorded = sorted(self.bad, key=lambda setup: setup.trusted)
        return next((setup.recording for setup in recorded if setup.recording), Recording())

    def check_runnable(self, options: Options, *, has_command: bool) -> None:
        """Refuse recorded runs that no search could explain."""
        for good, bad in self.pairs:
            if isinstance(good, CapsuleSetup) and isinstance(bad, CapsuleSetup):
                from whybreak.capsules.pairing import check_runnable

                check_runnable(good, bad, options, has_command=has_command)


def read_setups(good: Sources, bad: Sources, options: Options, project: Path) -> Setups:
    goods, bads = _listed(good), _listed(bad)
    if not goods and not bads:
        raise InputError("Name a setup with --good or --bad. This machine stands for the side that is left out.")
    if goods and bads and len(goods) != len(bads):
        raise InputError(f"--good and --bad pair up in order, but there are {len(goods)} and {len(bads)} of them.")
    formats = [options.format] * len(goods or bads) if isinstance(options.format, str) else options.format or ()
    pairs: list[tuple[Setup | None, Setup | None]] = []
    paths: list[Path] = []
    for index, named in enumerate(zip_longest(goods, bads)):
        format = formats[index] if index < len(formats) else None
        found = [locate(os.fspath(s), project) if isinstance(s, str | os.PathLike) else None for s in named]
        paths += [document.path for document in found if document and document.path]
        pair = _load(named[0], found[0], found[1], format), _load(named[1], found[1], found[0], format)
        if any(isinstance(setup, CapsuleSetup) for setup in pair):
            from whybreak.capsules.pairing import paired

            if not Setups(pairs, paths).trusted:
                raise InputError("Only one --good and its --bad can be capsules.")
            pair = paired(*pair, project)
        pairs.append(pair)
    return Setups(pairs, paths)


def _listed(given: Sources) -> list[Source]:
    sides = [] if given is None else [given] if isinstance(given, str | os.PathLike | Mapping | date) else given
    return [f"{side:%Y-%m-%d}" if isinstance(side, date) else side for side in sides]


def _load(
    source: Source | None, document: Document | None, partner: Document | None, format: str | None
) -> Setup | None:
    if isinstance(source, Mapping):
        for name, value in source.items():
            if (
                not (isinstance(name, str) and isinstance(value, str))
                or "=" in name
                or "\0" in name + value
                or not name
            ):
                raise InputError(f"{name!r} cannot be a variable: names and values are strings, with no NUL.")
        return Setup("a mapping", (Variables("a mapping", dict(source), complete=False),))
    if document is None:
        return None
    paired = replace(document, partner=None if partner and is_capsule(partner) else partner)
    if document.path and not document.path.is_file():
        vars(paired)["data"] = document.data  # a pipe can be read only once
    return sources.load(paired, format)
