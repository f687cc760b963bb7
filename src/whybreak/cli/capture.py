"""`whybreak capture`"""

from typing import Any

import click

import whybreak
from whybreak.cli import shared


@click.command(
    "capture",
    context_settings={"allow_interspersed_args": False},
    options_metavar="[OPTIONS] --",
    epilog="\b\nExample:\n  whybreak capture -o bad.json -- pytest -q",
)
@click.argument("argv", nargs=-1, metavar="COMMAND...", type=click.UNPROCESSED)
@click.option(
    "--output",
    "--out",
    "-o",
    "output",
    type=click.Path(readable=False),
    default="capsule.json",
    help="Default: capsule.json.",
)
@click.option("--include-env", multiple=True, metavar="GLOB", help="Also record these variables' values. Repeats.")
@click.option("--salt", metavar="TEXT", help="Record the other values as hashes, keyed by this.")
@click.option("--cwd", type=click.Path(readable=False), help="The command's working folder.")
@click.option("--timeout", type=shared.Duration(), help="Stop the command after this long, and record it as hanging.")
@click.option(
    "--yes", "-y", is_flag=True, hidden=True, expose_value=False
)  # nothing is asked, but twin's users type it
@shared.json_option
@shared.no_color_option
def command(argv: tuple[str, ...], output: str, as_json: bool, no_color: bool, **options: Any) -> int:
    """Run COMMAND, and record its setup and outcome in a file that is fit to post in public.

    It exits as COMMAND did.
    """
    from whybreak.report.capsule import render_captured

    capsule = whybreak.capture(argv, output, echo=(2 if as_json else 1, 2), **options)
    click.echo("\n" + render_captured(capsule, output), err=True, color=shared.colour(no_color))
    if as_json:
        shared.print_json(capsule)
    if capsule.run.status is None:
        return 124 if options["timeout"] and capsule.run.seconds >= options["timeout"] - 0.001 else 130
    return capsule.run.status
