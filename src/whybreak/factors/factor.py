"""What every kind of difference provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from whybreak.model.difference import Difference, Pieces, Releases
from whybreak.model.events import Event
from whybreak.model.options import Options
from whybreak.model.plan import Plan
from whybreak.model.report import NotVaried
from whybreak.model.setup import Setup
from whybreak.runners.runner import Site


@dataclass(frozen=True)
class Context:
    """What a factor may need beside its own pairs."""

    project: Path
    source: Path
    """Where to read the project's files: the project itself, or a checkout of a capsule's commit."""
    folder: Path
    """The command's working folder."""
    options: Options
    good: Sequence[Setup]
    bad: Sequence[Setup]
    command: Sequence[str]
    """Empty for `diff`, and for a callable."""
    inherited: Mapping[str, str]
    """The variables that a trial has before its plan is applied, as far as they are known here."""
    site: Site | None
    """Where trials will be built. None for `diff`, which builds and runs nothing."""
    notify: Callable[[Event], None]

    @property
    def trusted(self) -> bool:
        """False if either side is a stranger's."""
        return all(setup.trusted for setup in (*self.good, *self.bad))

    @property
    def named(self) -> set[str]:
        """What the command may name a file by: its arguments, their words, and what follows an `=`."""
        return {word.rpartition("=")[2] for argument in self.command for word in (argument, *argument.split())}


class Factor(ABC):
    """The differences of one kind. `factors/<kind>` makes one with `compare(pairs, context)`."""

    differences: Sequence[Difference] = ()
    not_varied: Sequence[NotVaried] = ()
    notes: Sequence[str] = ()

    @abstractmethod
    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        """Add the good side, with the chosen differences taken from the bad side.

        They are this factor's own, or ones that its `split` made. Raises BuildError for a mix that cannot exist.
        """

    def split(self, difference: Difference) -> Pieces | Releases | None:
        """The finer differences within one that has been convicted."""
        return None

    def widened(self) -> "Factor | None":
        """This factor with the differences that it holds back unless the failure does not reproduce."""
        return None

    def values(self) -> Iterable[tuple[str, str]]:
        """Every name and value on either side, equal ones too, so that secrets and remote services are known."""
        return ()

    def repro(self, chosen: Sequence[Difference], path: Path) -> bytes | None:
        """Good + the chosen differences as a file for `--write-repro`, or None if this kind has no such file.

        Raises InputError if it cannot be written in the format that `path` names.
        """
        return None

    def keep(self, chosen: Sequence[Difference]) -> Mapping[Path, bytes]:
        """Files that the user asked to be left behind, holding good + the chosen differences."""
        return {}
