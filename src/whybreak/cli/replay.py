"""`whybreak replay`"""

from contextlib import closing
from typing import Any

import click

import whybreak
from whybreak.cli import shared
from whybreak.errors import InputError
from whybreak.model.events import Notice


@click.command(
    "replay",
    epilog="""\b
Examples:
  whybreak replay bad.json
  whybreak replay bad.json --patch fix.patch
  whybreak replay bad.json --shell""",
)
@click.argument("capsule", type=click.Path(readable=False))
@click.argument("argv", nargs=-1, metavar="[-- COMMAND...]", type=click.UNPROCESSED)
@click.option("--patch", type=click.Path(readable=False), help="Also try this fix. Exits 0 only if it cures.")
@click.option("--shell", is_flag=True, help="Open a shell in the rebuilt setup, in place of the command.")
@click.option("--env", multiple=True, metavar="NAME=value", callback=shared.assignments, help="Supply a value.")
@click.option("--cwd", type=click.Path(readable=False), help="A working folder in place of the capsule's.")
@click.option("--contains", metavar="TEXT", help="The failure is this text in the output.")
@click.option("--matches", metavar="REGEX", help="The failure is this pattern in the output.")
@click.option("--timeout", type=shared.Duration(), help="For each run: 90, 15m.")
@click.option("--repeat", "--attempts", "--verify", "verify", type=int, metavar="N", help="Runs to make. Default: 3.")
@click.option("--no-sandbox", is_flag=True, help="Run the capsule's code unconfined.")
@click.option("--network", is_flag=True, help="Give the sandbox a network.")
@click.option("--docker-image", metavar="IMAGE", help="Run in a container, in place of the sandbox.")
@click.option("--docker-run-arg", "docker_run_args", multiple=True, metavar="ARG", help="Pass this to docker run.")
@shared.json_option
@shared.show_values_option
@shared.no_color_option
def command(
    capsule: str, argv: tuple[str, ...], shell: bool, no_sandbox: bool, as_json: bool, no_color: bool, **options: Any
) -> int:
    """Rebuild a capsule's setup in a sandbox, and see whether its failure shows.

    Run it in a clone of the project, which does not change. CAPSULE is a file or an https:// URL.
    """
    from whybreak.cli.progress import Progress
    from whybreak.report.capsule import render_replay

    colour = shared.colour(no_color)
    if shell and (argv or as_json):
        raise InputError(f"--shell cannot be used with {'--json' if as_json else 'a command'}.")
    with closing(Progress(lines=False, verbose=False, quiet=False, colour=colour)) as shown:
        if shell:  # a spinner would draw over the shell
            return whybreak.shell(
                capsule,
                observer=lambda e: shown(e) if isinstance(e, Notice) else None,
                sandbox=not no_sandbox,
                **options,
            )
        result = whybreak.replay(capsule, argv, observer=shown, sandbox=not no_sandbox, **options)
    if as_json:
        shared.print_json(result)
    else:
        click.echo(render_replay(result), color=colour)
    return result.exit_code
