"""`whybreak bisect`"""

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import click

import whybreak
from whybreak.cli import shared
from whybreak.errors import InputError, Interrupted

_SIDES = {"--good": "good", "--pass": "good", "--bad": "bad", "--fail": "bad"}
_AFTER_DASHES = "Put the command after --, as in: whybreak bisect --good a.env --bad b.env -- pytest -q"
FILE = click.Path(readable=False)


class _Bisect(click.Command):
    """click keeps no order between options, and has no use for `--`. We need both."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[split + 1 :]
        ctx.meta["order"] = [word.partition("=")[0] for word in args[:split]]
        try:
            return super().parse_args(ctx, args[:split])
        except click.NoSuchOption as error:
            if "--" not in args:  # it may be an option of the command's
                ctx.fail(f"{error.format_message()}\n{_AFTER_DASHES}")
            raise

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[OPTIONS] [CAPSULE] [-- COMMAND...]"]


def _format_of_each_pair(order: Sequence[str], formats: Sequence[str], pairs: int) -> list[str | None]:
    """A `--format` is for the pair that it follows, or for all if it stands first."""
    chosen: list[str | None] = [None] * pairs
    counts, remaining = {"good": 0, "bad": 0}, iter(formats)
    for word in order:
        if word in _SIDES:
            counts[_SIDES[word]] += 1
        elif word == "--format" and (format := next(remaining, None)):
            pair = max(counts.values())
            chosen = [format if pair in (0, index + 1) else old for index, old in enumerate(chosen)]
    return chosen


@click.command(
    "bisect",
    cls=_Bisect,
    epilog="""\b
Examples:
  whybreak bisect --bad ci.log -- pytest -q
  whybreak bisect --good staging.yaml --bad config.yaml -- ./smoke-test
  whybreak bisect --good main:package-lock.json --bad package-lock.json -- npm test
  whybreak bisect --good 2026-11-01 --bad requirements.txt -- pytest -q
  whybreak bisect reporter.json --good mine.json""",
)
@click.argument("capsule", nargs=-1, type=FILE)
@click.option(
    "--good",
    "--pass",
    "good",
    multiple=True,
    type=FILE,
    metavar="SETUP",
    help="Where it works: a file, REV:path, capsule or date.",
)
@click.option(
    "--bad",
    "--fail",
    "bad",
    multiple=True,
    type=FILE,
    metavar="SETUP",
    help="Where it fails. Both repeat, and pair up in order.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="NAME",
    shell_complete=shared.format_names,
    help="The format of the pair before it, or of all if it stands first.",
)
@click.option("--config-output", type=FILE, help="Where the command reads the candidate config.")
@click.option(
    "--env",
    multiple=True,
    metavar="NAME=value",
    callback=shared.assignments,
    help="Supply a masked value, or fix one for all trials.",
)
@click.option("--only", multiple=True, metavar="GLOB", help="Vary only these names.")
@click.option("--ignore", multiple=True, metavar="GLOB", help="Keep these names at their good values.")
@click.option("--cwd", type=FILE, help="The command's working folder.")
@click.option("--contains", metavar="TEXT", help="The bug is this text in the output.")
@click.option("--matches", metavar="REGEX", help="The bug is this pattern in the output.")
@click.option("--junit", type=FILE, help="The bug is the failing tests of this JUnit report.")
@click.option("--any-failure", is_flag=True, help="Any failure is the bug, not only the bad setup's own.")
@click.option("--timeout", type=shared.Duration(), help="For each run: 90, 15m. Default: derived from the good run.")
@click.option(
    "--repeat",
    "--repeats",
    "--attempts",
    "repeat",
    type=int,
    default=1,
    metavar="N",
    help="The least runs for each trial.",
)
@click.option(
    "--verify", "--verify-repeat", "verify", type=int, metavar="N", help="Runs for each baseline and verification row."
)
@click.option(
    "--max-runs",
    "--max-tests",
    "max_runs",
    type=int,
    metavar="N",
    help="Stop after this many runs, and show the suspects.",
)
@click.option("--max-time", type=shared.Duration(), help="Stop after this long, and show the suspects.")
@click.option("--no-hints", is_flag=True, help="Do not observe the baselines to order the suspects.")
@click.option("--no-narrow", is_flag=True, help="Do not look inside values, or for the first bad release.")
@click.option("--no-focus", is_flag=True, help="Always run the whole command, not only its failing tests.")
@click.option("--parallel", type=int, default=1, metavar="N", help="Run up to N trials at once.")
@click.option("--cache-file", type=FILE, help="Keep outcomes here, not in the user's cache folder.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write outcomes.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before trials are given remote services.")
@click.option("--in-place", is_flag=True, help="Run in the project itself, with no reset.")
@click.option("--no-sandbox", is_flag=True, help="Run a capsule's code unconfined.")
@click.option("--network", is_flag=True, help="Give the sandbox a network.")
@click.option("--docker-image", metavar="IMAGE", help="Run each trial in a fresh container.")
@click.option(
    "--docker-run-arg", "docker_run_args", multiple=True, metavar="ARG", help="Pass this to docker run. Repeats."
)
@click.option("--kube-image", metavar="IMAGE", help="Run each trial as a Kubernetes Job.")
@click.option("--kube-pod", metavar="POD", help="Run trials in an existing pod.")
@click.option("--kube-namespace", metavar="NAME", help="The pod's or Jobs' namespace.")
@click.option("--kube-container", metavar="NAME", help="The container in the pod.")
@click.option("--kube-context", metavar="NAME", help="kubectl's context.")
@shared.json_option
@click.option("--report-json", type=FILE, help="Also save the report here.")
@click.option("--write-repro", type=FILE, help="Write good + the cause here, secrets included (mode 0600).")
@shared.show_values_option
@click.option("--progress", is_flag=True, help="Print a line for each trial.")
@click.option("--verbose", "-v", is_flag=True, help="Also print each trial's output, and the reasons for hints.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the names.")
@shared.no_color_option
@click.pass_context
def command(
    ctx: click.Context,
    /,
    capsule: tuple[str, ...],
    good: tuple[str, ...],
    bad: tuple[str, ...],
    formats: tuple[str, ...],
    **options: Any,
) -> int:
    """Find the differences that make COMMAND fail.

    This machine's current setup stands for a side that is left out.
    """
    argv = ctx.meta["command"]
    if len(capsule) > 1 or (capsule and bad):
        each = "Give each file its own --good or --bad, as in: --good a.env --bad b.env --good a.yaml --bad b.yaml"
        raise InputError(each if argv else _AFTER_DASHES)
    for name in ("hints", "narrow", "focus", "cache", "sandbox"):
        options[name] = not options.pop(f"no_{name}")
    pairs = max(len(good), len(bad), len(capsule))
    formats = tuple("" if format == "auto" else format for format in formats)
    return diagnose(
        good, capsule or bad, argv, format=_format_of_each_pair(ctx.meta["order"], formats, pairs), **options
    )


def diagnose(
    good: Sequence[str],
    bad: Sequence[str],
    argv: Sequence[str],
    *,
    as_json: bool,
    no_color: bool,
    progress: bool = False,
    quiet: bool = False,
    yes: bool = False,
    **options: Any,
) -> int:
    """Search, show progress and the result, and give the exit code."""
    from whybreak.cli.progress import Progress
    from whybreak.report import terminal

    colour = shared.colour(no_color)
    with closing(Progress(lines=progress, verbose=options.get("verbose", False), quiet=quiet, colour=colour)) as shown:
        asks = not yes and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        try:
            report = whybreak.bisect(
                good,
                bad,
                argv,
                observer=shown,
                confirm=shown.confirm if asks else None,
                stdin=0 if sys.stdin else None,
                **options,
            )
        except Interrupted as interrupt:
            if interrupt.report is None:
                raise
            report = interrupt.report
    if as_json:
        shared.print_json(report)
    elif quiet and report.status == "found":
        click.echo(terminal.render_names(report))
    else:
        click.echo(terminal.render(report), color=colour, err=quiet)
    return report.exit_code
