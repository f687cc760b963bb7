"""Find the command, run it, and turn what goes wrong into a message and an exit code."""

import importlib
import importlib.util
import io
import os
import signal
import sys
from types import FrameType

import click

from whybreak import __version__, system
from whybreak.errors import InputError, Interrupted, WhybreakError

COMMANDS = ("bisect", "diff", "capture", "inspect", "replay", "explain", "cache", "demo")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in COMMANDS if self.get_command(ctx, name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "bisect" if cmd_name == "diagnose" else cmd_name
        if name not in COMMANDS or not importlib.util.find_spec(f"whybreak.cli.{name}"):
            return None
        command: click.Command = importlib.import_module(f"whybreak.cli.{name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:  # click would turn it into "Aborted!" and exit 1
            return 128 + (interrupt.signal if isinstance(interrupt, Interrupted) else signal.SIGINT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  whybreak bisect --good local.env --bad ci.log -- pytest -q",
)
@click.version_option(__version__, message="whybreak %(version)s")
def group() -> None:
    """It works here and fails there: find the few differences that cause the failure."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise Interrupted(number)


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for number in system.STOP_SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    if arguments and arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version"):
        arguments = ["bisect", *arguments]
    try:
        return int(group.main(arguments, "whybreak", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 1
    except click.Abort:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except (WhybreakError, OSError) as error:
        from whybreak.report.words import printable_lines

        click.echo("whybreak: " + "\n".join(printable_lines(str(error))), err=True)
        return 1 if isinstance(error, InputError | OSError) else 5
