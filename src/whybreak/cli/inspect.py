"""`whybreak inspect`"""

import click

import whybreak
from whybreak.cli import shared


@click.command("inspect", epilog="\b\nExample:\n  whybreak inspect bad.json")
@click.argument("capsule", type=click.Path(readable=False))
@shared.json_option
@shared.no_color_option
def command(capsule: str, as_json: bool, no_color: bool) -> None:
    """Show all that a capsule holds, without running anything.

    CAPSULE is a file or an https:// URL.
    """
    from whybreak.report.capsule import render_capsule

    result = whybreak.inspect(capsule)
    if as_json:
        shared.print_json(result)
    else:
        click.echo(render_capsule(result), color=shared.colour(no_color))
