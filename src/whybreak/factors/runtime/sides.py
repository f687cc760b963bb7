"""From what one side calls its runtime to the release that trials will run."""

from dataclasses import dataclass, replace

from whybreak.builders.runtime import shelf
from whybreak.builders.runtime.current import current
from whybreak.builders.runtime.probe import Installation
from whybreak.builders.runtime.versions import TITLES, Version
from whybreak.errors import SetupError
from whybreak.factors.factor import Context
from whybreak.factors.runtime.aliases import NEWEST, number_of


@dataclass(frozen=True)
class Named:
    text: str | None
    """As the side has it."""
    number: Version | None = None
    own: bool = False
    """Whether the side names none, so that the command's own stands for it."""
    release: str | None = None
    """Exact, once it is at hand."""
    problem: str | None = None

    def is_like(self, other: "Named") -> bool:
        if not (self.number and other.number):
            return self.text == other.text
        series, release = (other, self) if self.own else (self, other)
        assert series.number and release.number
        return series.number.covers(release.number) if release.own else self.number == other.number


class Resolver:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.program = context.command[0] if context.command and context.trusted else None
        """A stranger's command is never asked what it is, since that would run it outside the sandbox."""

    def own(self, name: str) -> Installation | None:
        context = self._context
        if context.site is None:
            return current(name, self.program, context.inherited, context.folder)
        return shelf(name, context.site).own(self.program, context.folder if context.folder.is_dir() else None)

    def releases(self, name: str) -> set[Version]:
        assert self._context.site is not None
        return shelf(name, self._context.site).releases()

    def named(self, name: str, text: str | None) -> Named:
        if text is None or text == "system":
            if own := self.own(name):
                return Named(text or own.version, Version.parse(own.version), own=True)
            return Named(text, problem=f"one side leaves {TITLES[name]} to PATH, which has none")
        number = number_of(name, text)
        if number is None and text.lower() not in NEWEST:
            return Named(text, problem=f"{text[:80]} is no release of {TITLES[name]}, nor an alias that is known here")
        return Named(text, number)

    def obtained(self, name: str, side: Named) -> Named:
        """With its release installed or fetched, or else with the reason why not."""
        site = self._context.site
        assert site is not None
        if side.problem:
            return side
        try:
            number = side.number or self._newest(name)
            return replace(side, release=shelf(name, site).get(str(number), self._context.notify, self.program).version)
        except SetupError as error:
            return replace(side, problem=str(error).rstrip("."))

    def _newest(self, name: str) -> Version:
        plain = [release for release in self.releases(name) if release == Version(release.numbers)]
        if not plain:
            raise SetupError(f"no release of {TITLES[name]} is known")
        return max(plain, key=lambda release: release.order)
