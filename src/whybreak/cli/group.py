"""Find the command, run it, and turn what goes wrong into a message and an exit code."""

import importlib
import io
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

import click

from whybreak import __version__, system
from whybreak.errors import InputError, Interrupted, WhybreakError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMMANDS = ("bisect", "diff", "capture", "inspect", "replay", "explain", "cache", "demo", "completion")
SECONDS_TO_CLEAN_UP = 5.0


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "bisect" if cmd_name == "diagnose" else cmd_name
        if name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"whybreak.cli.{name}").command
        command.short_help = command.get_short_help_str(limit=200)  # to be wrapped, not cut
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and self.get_command(ctx, args[0]) is None:
            ctx.fail(f"No such command {args[0]!r}. Choose from {', '.join(COMMANDS)}.")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        implied = args and args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")
        return super().parse_args(ctx, ["bisect", *args] if implied else args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        items = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-") and (implied := self.get_command(ctx, "bisect")):
            items += implied.shell_complete(ctx, incomplete)
        return list({item.value: item for item in items}.values())

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:  # click would turn it into "Aborted!" and exit 1
            return 128 + (interrupt.signal if isinstance(interrupt, Interrupted) else signal.SIGINT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  whybreak demo
  whybreak bisect --good local.env --bad ci.log -- pytest -q

`whybreak COMMAND --help` gives the options of each.""",
)
@click.version_option(__version__, message="whybreak %(version)s")
def group() -> None:
    """It works here and fails there: find the few differences that cause the failure."""


def _stop_on_signals() -> None:
    """An impatient second Ctrl-C must not cut the cleaning up short, unless that seems to be stuck."""
    deaf_until = 0.0

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + SECONDS_TO_CLEAN_UP
            raise Interrupted(number)

    for number in system.STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)


def run(arguments: list[str], on_error: Callable[[str], None] = lambda message: None) -> int:
    """The exit code. `on_error` gets a copy of the message, if the command ends without a result."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _stop_on_signals()
    try:
        return int(group.main(arguments, "whybreak", standalone_mode=False) or 0)
    except click.ClickException as error:
        from whybreak.report.redact import Redactor

        redactor, usage = Redactor(), io.StringIO()
        redactor.learn_arguments(arguments)
        error.show(usage)
        click.echo(redactor.text(usage.getvalue()), err=True, nl=False)
        on_error(redactor.text(error.format_message()))
        return 1
    except click.Abort:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except Exception as error:
        from whybreak.report.redact import Redactor
        from whybreak.report.words import printable_lines

        message = str(error) if isinstance(error, WhybreakError | OSError) else _describe_bug(error)
        message = re.sub(r"(?i)https?://\S+[^\s:.,]", lambda address: Redactor().text(address[0]), message)
        click.echo("whybreak: " + "\n".join(printable_lines(message)), err=True)
        on_error(message)
        return 1 if isinstance(error, InputError | OSError) else 5


def run_and_exit(arguments: list[str]) -> NoReturn:
    code = run(arguments)
    for number in system.STOP_SIGNALS:  # an exception in an exit handler would show a traceback
        signal.signal(number, signal.SIG_DFL)
    sys.exit(code)


def _describe_bug(error: Exception) -> str:
    """Its type and place. Its text has not been redacted, and may quote a secret."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = ", from ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in reversed(frames))
    return f"This is a bug in whybreak ({type(error).__name__} at {places}). Please report it."
