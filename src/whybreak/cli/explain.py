"""`whybreak explain`"""

import sys
from pathlib import Path

import click

from whybreak.cli import shared
from whybreak.errors import InputError

_BY_SUFFIX = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}


@click.command(
    "explain",
    epilog="""\b
Examples:
  whybreak explain report.json
  whybreak explain report.json --format markdown
  whybreak explain report.json --output report.html""",
)
@click.argument("source", metavar="REPORT", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--format",
    type=click.Choice(["terminal", "markdown", "html"], case_sensitive=False),
    help="Default: that of --output's ending, or else terminal.",
)
@click.option("--output", "-o", type=click.Path(readable=False, allow_dash=True), help="Write it here, not to stdout.")
@shared.json_option
@shared.no_color_option
def command(source: str, format: str | None, output: str | None, as_json: bool, no_color: bool) -> None:
    """Render a saved report, without running anything.

    REPORT is a file that `bisect --report-json` wrote, or - for standard input.
    """
    from whybreak.folders import back_up, holds_something_else, write_private
    from whybreak.report import formats, saved
    from whybreak.report.words import printable

    if as_json and format:
        raise InputError("--json and --format cannot be used together.")
    report = saved.read_stream(sys.stdin.buffer, "Standard input") if source == "-" else saved.read_report(source)
    path = Path(output) if output and output != "-" else None
    format = format or _BY_SUFFIX.get(path.suffix.lower() if path else "", "terminal")
    if format == "terminal" and not (path or as_json):
        click.echo(formats.explain(report, color=True), nl=False, color=shared.colour(no_color))
        return
    # Documents are UTF-8 whatever the terminal's encoding is.
    data = saved.to_json(report) if as_json else formats.explain(report, format).encode()
    if path is None:
        click.echo(data, nl=False)
    elif source != "-" and path.exists() and path.samefile(source):
        raise InputError(f"--output {output} is the report itself, and would be overwritten. Choose another path.")
    else:
        try:
            is_users = all(holds_something_else(path, mark) for mark in (b"## whybreak: ", b"<title>whybreak: "))
            if is_users and (kept := back_up(path, data)):
                click.echo(f"What it held is now in {printable(str(kept))}.", err=True)
            write_private(path, data)
        except OSError as error:
            raise InputError(f"--output {output} cannot be written: {error.strerror}.") from None
