"""Settings as differences. A candidate is the good file's own text, with the chosen spans replaced."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from whybreak.errors import InputError
from whybreak.factors.config import values
from whybreak.factors.config.candidates import Candidates, Choice
from whybreak.factors.config.place import Files, is_users, output_path, places
from whybreak.factors.factor import Context, Factor
from whybreak.model.config import ConfigFile
from whybreak.model.difference import Difference, Pieces
from whybreak.model.plan import Plan
from whybreak.model.setup import Pair
from whybreak.sources.config import read_config
from whybreak.sources.config.recognition import format_named
from whybreak.sources.document import Document


def compare(pairs: Sequence[Pair[ConfigFile]], context: Context) -> Factor:
    files = [_both_sides(pair, context) for pair in pairs]
    will_run = context.site is not None
    paths = places(files, context) if will_run else [bad.path for _, bad in files]
    mixes = {}
    for path, (good, bad) in zip(paths, files, strict=True):
        inside = bad.path.is_relative_to(context.project)
        name = bad.path.relative_to(context.project).as_posix() if inside else bad.label
        mixes[path] = Candidates(good, bad, name, checked=will_run)
    return ConfigFactor(mixes, context, with_form=False)


def _both_sides(pair: Pair[ConfigFile], context: Context) -> Files:
    """The file that the project has now stands for a side that is left out."""
    if pair.good and pair.bad:
        return pair.good, pair.bad
    given = pair.good or pair.bad
    assert given
    is_here = os.path.abspath(given.label) == os.fspath(given.path)
    for path in (given.path, context.folder / given.path.name):
        if path.is_relative_to(context.project) and path.is_file() and not (is_here and path == given.path):
            ours = read_config(Document(os.path.relpath(path), context.project, path), given.format)
            return pair.good or ours, pair.bad or ours
    raise InputError(
        f"{given.label} was read as a config file, not as a dump of `printenv`, and there is no other version "
        "of it here to compare it with. "
        f"Give both --good and --bad, as in --good main:{given.path.name} --bad {given.path.name}."
    )


class ConfigFactor(Factor):
    """Comments, layout, line ends and a BOM are held back, unless the failure does not show without them."""

    def __init__(self, mixes: Mapping[Path, Candidates], context: Context, *, with_form: bool) -> None:
        self._mixes, self._context, self._with_form = mixes, context, with_form
        self.differences = [d for mix in mixes.values() for d in (*mix.differences, *mix.held_back * with_form)]
        self.notes = [note for path, mix in mixes.items() for note in (*mix.notes, *self._remarks(path, mix))]

    def _remarks(self, path: Path, mix: Candidates) -> Iterator[str]:
        if mix.held_back and not self._with_form:
            ignored = ", ".join(difference.change.name.strip("()") for difference in mix.held_back)
            yield f"Also different in {mix.file}, and ignored: {ignored}."
        installs = any(part.kind in ("pypi", "npm") for setup in self._context.bad for part in setup.parts)
        is_manifest = mix.bad.path.name in ("package.json", "pyproject.toml")
        if is_manifest and not installs and any("dependenc" in d.change.name.lower() for d in mix.differences):
            yield (
                f"{mix.file} is compared as a config file, so nothing is installed for its dependencies. "
                "To vary packages, name two lock files, or a date for --good."
            )
        if self._context.site and self._is_output(path) and is_users(path, self._context):
            yield (
                f"{self._context.options.config_output} already exists in the project. Trials saw the candidate "
                "at that path, but the file keeps its old content. Remove it to have the final candidate left there."
            )

    def _is_output(self, path: Path) -> bool:
        output = self._context.options.config_output
        return output is not None and path == output_path(output, self._context.project)

    def _shares(self, chosen: Sequence[Difference]) -> Iterator[tuple[Path, Candidates, list[Difference]]]:
        return ((path, mix, [d for d in chosen if _owner(d) is mix]) for path, mix in self._mixes.items())

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        project, files = self._context.project, {}
        for path, mix, share in self._shares(chosen):
            files[path.relative_to(project).as_posix() if path.is_relative_to(project) else str(path)] = mix.data(share)
        return plan.adding(files=files)

    def split(self, difference: Difference) -> Pieces | None:
        return _owner(difference).split(difference)

    def widened(self) -> Factor | None:
        holds_back = not self._with_form and any(mix.held_back for mix in self._mixes.values())
        return ConfigFactor(self._mixes, self._context, with_form=True) if holds_back else None

    def values(self) -> Iterable[tuple[str, str]]:
        found: dict[tuple[str, str], None] = {}
        for mix in self._mixes.values():
            changed, whole = mix.settings.all, self._context.site is not None
            for side, file in enumerate((mix.settings.good, mix.settings.bad)):
                found.update(
                    dict.fromkeys(values.in_file(file, changed, side, whole=whole, by_lines=mix.settings.by_lines))
                )
        return found

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes:
        """`chosen` are of one file."""
        from whybreak.factors.config.convert import Unconvertible, convert

        mix = _owner(chosen[0])
        is_dotenv = path.name.startswith(".env") or path.suffix == ".env"
        source, target = mix.good.format, format_named(path.name) or ("dotenv-file" if is_dotenv else "text")
        if target in (source, "text") or path.suffix.lower() in (mix.good.path.suffix, mix.bad.path.suffix):
            return mix.data(chosen)
        if mix.settings.by_lines:
            raise InputError(f"--write-repro {path}: {mix.file} is compared by lines, so it cannot become {target}.")
        try:
            return convert(mix.text(chosen), source, target).encode("utf-8", "backslashreplace")
        except Unconvertible as error:
            raise InputError(f"--write-repro {path}: {error}. Keep the format of {mix.file}.") from None

    def keep(self, chosen: Sequence[Difference]) -> Mapping[Path, bytes]:
        shares = self._shares(chosen)
        return {p: mix.data(share) for p, mix, share in shares if self._is_output(p) and not is_users(p, self._context)}


def _owner(difference: Difference) -> Candidates:
    assert isinstance(difference.payload, Choice)
    return difference.payload.owner
