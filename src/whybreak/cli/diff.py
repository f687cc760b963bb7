"""`whybreak diff`"""

from typing import Any

import click

import whybreak
from whybreak.cli import shared


@click.command("diff", epilog="\b\nExample:\n  whybreak diff main:uv.lock uv.lock")
@click.argument("good", type=click.Path(readable=False))
@click.argument("bad", type=click.Path(readable=False))
@click.option(
    "--format",
    metavar="NAME",
    shell_complete=shared.format_names,
    help="The format of both, if it is not to be recognised.",
)
@click.option("--env", multiple=True, metavar="NAME=value", callback=shared.assignments, help="Supply a masked value.")
@click.option("--only", multiple=True, metavar="GLOB", help="List only these names.")
@click.option("--ignore", multiple=True, metavar="GLOB", help="Leave these names out.")
@shared.json_option
@shared.show_values_option
@shared.no_color_option
def command(good: str, bad: str, as_json: bool, no_color: bool, **options: Any) -> None:
    """List the differences between two setups, without running anything."""
    from whybreak.report import terminal

    result = whybreak.diff(good, bad, **options)
    if as_json:
        shared.print_json(result)
    else:
        click.echo(terminal.render_diff(result), color=shared.colour(no_color))
