"""One side of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from whybreak.model.signature import Signature


@dataclass(frozen=True)
class Part:
    """What a source says about one kind of difference. `factors/<kind>` compares the parts of its kind."""

    kind: ClassVar[str]
    label: str
    """Where it came from, as the user typed it."""


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Pair(Generic[P]):
    """The parts of one kind from one `--good` and its `--bad`. None stands for this machine's current setup."""

    good: P | None
    bad: P | None


@dataclass(frozen=True)
class Recording:
    """What a source says of a run that was made with its setup."""

    signature: Signature | None = None
    output: str = ""
    """Its last lines."""
    command: tuple[str, ...] | None = None
    folder: str | None = None
    """The working folder, relative to the project."""
    commit: str | None = None
    """Trials run on a checkout of this commit, not on the working tree."""


@dataclass(frozen=True)
class Setup:
    label: str
    parts: tuple[Part, ...]
    recording: Recording | None = None
    trusted: bool = True
    """False for a stranger's setup, which runs only in a sandbox."""
    notes: tuple[str, ...] = ()
    """What the user should know of how the source was read."""


@dataclass(frozen=True)
class Unknown:
    """The value of a variable that is set, where the source does not say to what."""

    reason: str = "its value is masked"
    digest: str | None = None
    """A keyed hash of the value. Equal digests mean equal values."""


@dataclass(frozen=True)
class Variables(Part):
    """An environment snapshot."""

    kind: ClassVar[str] = "env"
    values: Mapping[str, str | Unknown]
    complete: bool
    """Whether it is a dump of a whole environment, rather than a dotenv file's few names."""
    ignore_case: bool = False
    """Whether it comes from Windows, where `Path` and `PATH` are one name."""
    missing_locale: str | None = field(default=None, kw_only=True)
    """One that it names, and that its machine is known to lack."""
