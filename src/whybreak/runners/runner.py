"""The one small protocol between the search and whatever starts the command."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Protocol

from whybreak.model.events import Event
from whybreak.model.options import Options
from whybreak.model.plan import Plan


class Site(Protocol):
    """A platform to build for, at one level of trust."""

    @property
    def key(self) -> str:
        """Names the platform and the trust. Safe as a folder name. Built things are cached under it."""

    @property
    def is_host(self) -> bool:
        """Whether this machine's own programs (uv, an installed Python or Node) run there."""

    @property
    def trusted(self) -> bool:
        """If not, no code of a package may run except through `execute`."""

    def execute(
        self,
        argv: Sequence[str],
        *,
        variables: Mapping[str, str],
        folder: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> "subprocess.CompletedProcess[bytes]":
        """Run a build step in `folder`, with no credentials. The folders are seen at their own paths.

        stdout and stderr are captured apart. `variables` go on top of a minimal environment; a `PATH` among
        them goes in front of the site's own.
        """


@dataclass(frozen=True)
class Venue:
    """What a runner is given, once."""

    project: Path
    """The user's project. It never changes."""
    source: Path
    """What trials see in its place: the project itself, or a checkout of another commit."""
    folder: str
    """The working folder, as a POSIX path within the project."""
    scratch: Path
    """Ours until the search ends."""
    options: Options
    trusted: bool
    notify: Callable[[Event], None]


@dataclass(frozen=True)
class Job:
    """One run."""

    command: Sequence[str]
    plan: Plan
    stdin: Callable[[IO[bytes]], None] | None = None
    """Writes the run's standard input to a pipe. None for no input."""
    collect: Sequence[str] = ()
    """Files to bring back, if this run wrote them: POSIX paths within the project, absolute, or under TEMPORARY."""


@dataclass(frozen=True)
class Ended:
    status: int | None
    """As a shell gives it. None if we stopped the run."""
    collected: Mapping[str, bytes] = field(default_factory=dict)
    void: bool = False
    """The run was spoiled by where it ran (an eviction, a lost connection), and is to be made again."""


@dataclass(frozen=True)
class Entrance:
    """How a user starts a command where trials ran. This machine needs no words."""

    client: Sequence[str] = ()
    """The words that start a program there."""
    entrypoint: Sequence[str] = ()
    """The words that come between the variables and the command."""


class Watch:
    """Takes a run's output, keeps its clock, and says when to stop it."""

    def __init__(self, feed: Callable[[bytes], None], limit: Callable[[], float]) -> None:
        self.feed = feed
        """Takes stdout and stderr together, as they come."""
        self.limit = limit
        """The seconds that the command may take. It can change while the command runs."""
        self.cancelled = False
        self.started: float | None = None
        self.ended: float | None = None

    def start(self) -> None:
        """Call it when the command itself starts: building and scheduling are not on its clock."""
        self.started = time.monotonic()

    def stop(self) -> None:
        self.ended = time.monotonic()

    @property
    def seconds(self) -> float:
        return 0.0 if self.started is None else (self.ended or time.monotonic()) - self.started

    @property
    def must_stop(self) -> bool:
        return self.cancelled or self.seconds > self.limit()


class Runner(Protocol):
    """Made by `open_runner(venue)` in its module, a context manager that leaves nothing behind."""

    @property
    def where(self) -> str:
        """For the report, and part of the cache's key."""

    @property
    def site(self) -> Site: ...

    @property
    def inherited(self) -> Mapping[str, str]:
        """The variables of this process that a trial starts from."""

    @property
    def one_at_a_time(self) -> str | None:
        """Why trials cannot run side by side, if they cannot."""

    @property
    def entrance(self) -> Entrance | None:
        """None if no single line leads there."""

    def run(self, job: Job, watch: Watch) -> Ended:
        """Build the plan, run the command, and leave no trace of either. Called from several threads at once.

        Raises BuildError if this plan cannot be built, SetupError if the command cannot start, and ResetError.
        """


OpenRunner = Callable[[Venue], AbstractContextManager[Runner]]
