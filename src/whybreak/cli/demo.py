"""`whybreak demo`"""

import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from typing import Any

import click

from whybreak.cli import shared
from whybreak.cli.bisect import diagnose
from whybreak.folders import scratch_folder

EXAMPLE = Path(__file__).parent.parent / "demo"


@click.command("demo", epilog="\b\nExample:\n  whybreak demo --progress")
@shared.json_option
@click.option("--report-json", type=click.Path(resolve_path=True), help="Also save the report here.")
@click.option("--progress", is_flag=True, help="Print a line for each trial.")
@click.option("--verbose", "-v", is_flag=True, help="Also print each trial's output, and the reasons for hints.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the names.")
@shared.no_color_option
def command(**options: Any) -> int:
    """Diagnose a bundled example, for real."""
    python = Path(sys.executable)
    os.environ["PATH"] = os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)])
    if not options["quiet"]:
        click.echo(f"$ cd {EXAMPLE}\n$ whybreak bisect --good good.env --bad bad.env -- {python.stem} app.py", err=True)
    with scratch_folder() as scratch, chdir(shutil.copytree(EXAMPLE, scratch / "demo")):
        return diagnose(["good.env"], ["bad.env"], [python.stem, "app.py"], cache=False, **options)
