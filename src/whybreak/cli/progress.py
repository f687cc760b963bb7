"""Show a search's events on stderr: live on a terminal, as plain lines in a log."""

import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from whybreak.model.events import Event, Notice, Provisional, Ran, Working
from whybreak.report import words

if TYPE_CHECKING:
    from rich.status import Status

_OUTCOMES = {"pass": "passes", "bug": "fails", "other": "fails differently", "unjudged": "cannot be judged"}
BAR = 20


class Progress:
    def __init__(self, *, lines: bool, verbose: bool, quiet: bool, colour: bool | None) -> None:
        self._lines, self._verbose, self._quiet, self._colour = lines or verbose, verbose, quiet, colour
        self._live = sys.stderr.isatty() and not quiet
        self._status: Status | None = None
        self._step = ""
        self._lock = threading.RLock()

    def __call__(self, event: Event) -> None:
        with self._lock:
            match event:
                case Notice() if self._verbose or not (event.detail or (self._quiet and not event.urgent)):
                    self._say(*words.printable_lines(event.text))
                case Provisional() if not self._quiet:
                    self._say(f"Provisional: {' + '.join(map(words.name_of, event.changes))}. Verifying.")
                case Working():
                    self._working(event)
                case Ran():
                    self._ran(event)

    def _working(self, event: Working) -> None:
        text = words.printable(event.text)
        filled = BAR * event.done // event.total if event.total else 0
        self._show(f"{text} {'█' * filled}{'░' * (BAR - filled)} {event.done}/{event.total}" if event.total else text)
        if self._lines and not self._live and text != self._step:
            self._say(text)
        self._step = text

    def _ran(self, event: Ran) -> None:
        if self._lines:
            took = "cached" if event.cached else words.duration(event.seconds)
            self._say(
                f"[{event.runs}] {event.purpose}: {words.printable(event.label)} {_OUTCOMES[event.outcome]} ({took})"
            )
        if event.output:
            self._say(*(f"    | {line}" for line in words.printable_lines(event.output)))
        parts = [
            f"{words.count(event.suspects, 'suspect')} left" if event.suspects else "narrowing",
            f"{words.count(event.runs, 'run')} so far",
            f"about {words.duration(event.seconds_left)} to go" if event.seconds_left else "",
        ]
        self._show(", ".join(filter(None, parts)))

    def _show(self, text: str) -> None:
        if self._live:
            from rich.console import Console
            from rich.status import Status
            from rich.text import Text

            if self._status is None:
                self._status = Status("", console=Console(stderr=True, no_color=self._colour is False))
                self._status.start()
            self._status.update(Text(text))

    def _say(self, *lines: str) -> None:
        if self._status:
            self._status.console.out("\n".join(lines), highlight=False)
        else:
            click.echo("\n".join(lines), err=True)

    def confirm(self, services: Sequence[str]) -> bool:
        self.close()
        return click.confirm("Go on?", default=False, err=True)

    def close(self) -> None:
        with self._lock:
            if self._status:
                self._status.stop()
            self._status = None
