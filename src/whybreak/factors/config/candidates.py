"""One pair of config files: its differences, and the bytes of any candidate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from whybreak.errors import BuildError, InputError
from whybreak.factors.config import by_lines
from whybreak.factors.config.settings import Setting, Settings
from whybreak.factors.config.template import Chosen, Edit, Template, fill
from whybreak.model.config import ConfigFile
from whybreak.model.difference import Difference, Pieces
from whybreak.model.report import Change
from whybreak.sources.config import parse
from whybreak.sources.config.syntax import Refused

BOM, LINE_ENDS, LAYOUT = "(byte order mark)", "(line ends)", "(comments and layout)"
CHECKED_SIZE = 16_000
"""A candidate of up to this many characters is parsed before it is tried, which costs a few milliseconds."""
_NEWLINES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]* *(?:#.*)?\n")


class Choice(NamedTuple):
    """The payload of a difference. One that is about the file's form has no setting."""

    owner: "Candidates"
    setting: Setting | None
    narrowed: "Chosen | str | None" = None
    """A part of the setting, or a text that has a part of the layout."""


class Candidates:
    def __init__(self, good: ConfigFile, bad: ConfigFile, file: str, *, checked: bool) -> None:
        """`file` is the name in reports. With `checked`, it is worth a further parse to prove the splices right."""
        if good.root and bad.root and good.format != bad.format:
            raise InputError(
                f"{good.label} is {good.format} and {bad.label} is {bad.format}. "
                "A candidate is a mix of their texts, so they need one format: convert one, or give --format."
            )
        self.good, self.bad, self.file = good, bad, file
        self.settings, why_lines = (
            Settings(good, bad),
            f"it {bad.why_lines}" if bad.why_lines else f"{good.label} {good.why_lines}",
        )
        if checked and not self.settings.lead_to_the_bad_file():
            self.good = replace(good, root=None)
            self.settings, why_lines = Settings(self.good, bad), "its settings cannot be changed one by one"
        self.differences = [self._difference(setting) for setting in self.settings.all]
        self.held_back = [
            Difference(self._key(name), Change("config", name, *sides, file=file), prior=4, payload=Choice(self, None))
            for name, sides in self._differences_of_form()
        ]
        self.notes = [f"{file} was compared by lines: {why_lines}."] if self.settings.by_lines else []

    def _key(self, name: str) -> str:
        return f"config:{self.file}:{name}"

    def _difference(self, setting: Setting) -> Difference:
        good, bad = self.settings.shown(setting)
        words = re.findall(r"[A-Za-z][\w-]{2,}", f"{good} {bad}"[:1000]) if self.settings.by_lines else []
        return Difference(
            self._key(setting.key),
            Change("config", setting.name, good, bad, file=self.file, note=self.settings.remark(setting)),
            requires=tuple(self._key(other.key) for other in setting.requires),
            terms=tuple(words),
            prior=0.2 if setting.is_order else 1.0,
            payload=Choice(self, setting),
        )

    def _differences_of_form(self) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
        """All that is left between the bad file and the good one with every setting changed."""
        one, other = self.good.encoding, self.bad.encoding
        if one.bom != other.bom:
            yield BOM, ("BOM", None) if one.bom else (None, "BOM")
        good, bad = (
            ("mixed" if "\r\n" in file.text else _NEWLINES[file.encoding.newline])
            + ", none at the end" * (not file.encoding.ended)
            for file in (self.good, self.bad)
        )
        if good != bad:
            yield LINE_ENDS, (good, bad)
        mixed, wanted = self.settings.text_with(self.settings.all), self.bad.text
        if mixed != wanted and (good == bad or mixed.replace("\r\n", "\n") != wanted.replace("\r\n", "\n")):
            yield LAYOUT, (f"as in {self.good.label}", f"as in {self.bad.label}")

    @cached_property
    def _reverse(self) -> Settings:
        return Settings(self.bad, self.good)

    def _in_bad_layout(self, keys: set[str]) -> str:
        """The bad file's own text, with the settings that are not chosen changed back."""
        if len(keys) == len(self.settings.all):
            return self.bad.text
        if self.settings.by_lines:  # the reverse hunks have other names
            return self.settings.text_with([*self.settings.blank, *(s for s in self.settings.all if s.key in keys)])
        return self._reverse.text_with(setting for setting in self._reverse.all if setting.key not in keys)

    def text(self, chosen: Sequence[Difference]) -> str:
        choices = {d.key: d.payload for d in chosen if isinstance(d.payload, Choice)}
        settings = [(choice.setting, choice.narrowed) for choice in choices.values() if choice.setting]
        if layout := choices.get(self._key(LAYOUT)):
            if isinstance(layout.narrowed, str) and not settings:
                return layout.narrowed
            return self._in_bad_layout({setting.key for setting, _ in settings})
        edits: dict[Edit, Template] = {}
        for setting, narrowed in settings:
            edits.update(setting.whole if narrowed is None or isinstance(narrowed, str) else narrowed)
        return self.settings.text(edits)

    def data(self, chosen: Sequence[Difference]) -> bytes:
        """Raises BuildError for a mix that is seen not to be valid."""
        text, keys = self.text(chosen), {difference.key for difference in chosen}
        if chosen and not self.settings.by_lines and (len(text) <= CHECKED_SIZE or self._may_lack_anchor(chosen)):
            try:
                parse(text, self.good.format)
            except Refused as error:
                raise BuildError(f"This mix of {self.file} is not valid, at {error.located(text)}.") from None
        encoding = self.good.encoding
        if self._key(LINE_ENDS) in keys:
            encoding = self.bad.encoding
            text = self.bad.text if self._is_all_but_line_ends(text) else text.replace("\r\n", "\n")
        elif not encoding.ended and self._needs_last_line_end(text):
            encoding = replace(encoding, ended=True)
        return replace(encoding, bom=self.good.encoding.bom != (self._key(BOM) in keys)).encode(text)

    def _may_lack_anchor(self, chosen: Sequence[Difference]) -> bool:
        """Requirements keep an alias with its anchor, unless only a part of a setting is chosen."""
        has_anchors = bool(self.good.references or self.bad.references)
        return has_anchors and any(isinstance(d.payload, Choice) and d.payload.narrowed for d in chosen)

    def _is_all_but_line_ends(self, text: str) -> bool:
        return text.replace("\r\n", "\n") == self.bad.text.replace("\r\n", "\n")

    def _needs_last_line_end(self, text: str) -> bool:
        """In YAML, the line end of a block of text is part of that text."""
        last_line = self.good.text[self.good.line_start(len(self.good.text) - 1) :]
        could = self.good.format == "yaml" and self.bad.encoding.ended and not text.endswith(last_line)
        return could and bool(_BLOCK_SCALAR.search(self.bad.text))

    def split(self, difference: Difference) -> Pieces | None:
        choice = difference.payload
        assert isinstance(choice, Choice)
        if difference.change.name == LAYOUT and choice.setting is None:
            return self._layout_pieces(difference)
        if not (found := choice.setting and self.settings.pieces(choice.setting)):
            return None
        labels, apply = found
        return Pieces(labels, lambda chosen: replace(difference, payload=choice._replace(narrowed=apply(chosen))))

    def _layout_pieces(self, difference: Difference) -> Pieces:
        lines: list[Edit] = []
        template = by_lines.splice(self.good.text, self._in_bad_layout(set()), lines, singly=True)

        def apply(chosen: Sequence[int]) -> Difference:
            text = fill(template, {lines[index]: lines[index].bad for index in chosen})
            return replace(difference, payload=Choice(self, None, text))

        return Pieces([by_lines.label(line) for line in lines], apply)
