"""`whybreak cache`"""

import stat

import click
import msgspec

from whybreak.cli import shared
from whybreak.folders import cache_folder, remove
from whybreak.report.words import printable
from whybreak.trial.workspace.tree import scan

PARTS = ("outcomes", "locales", "runtimes", "pypi", "npm")
"""Only these are ours, wherever WHYBREAK_CACHE points."""


class CacheState(msgspec.Struct, frozen=True):
    version: int
    path: str
    bytes: int
    parts: dict[str, int]
    cleared: bool


@click.command("cache", epilog="\b\nExamples:\n  whybreak cache\n  whybreak cache clear")
@click.argument("action", required=False, type=click.Choice(["show", "clear"]))
@click.option("--clear", is_flag=True, help="The same as `clear`.")
@shared.json_option
def command(action: str | None, clear: bool, as_json: bool) -> None:
    """Show the cache's size, or clear it."""
    folder, clear = cache_folder(), clear or action == "clear"
    sizes = {}
    for part in PARTS:
        # Hard links are counted once.
        sizes[part] = sum({e.inode: e.size for e in scan(folder / part).values() if stat.S_ISREG(e.mode)}.values())
        if clear:
            remove(folder / part)
    total = sum(sizes.values())
    if as_json:
        shared.print_json(CacheState(1, str(folder), total, sizes, clear))
        return
    click.echo(f"{'Cleared ' * clear}{total / 1e6:.1f} MB in {printable(str(folder))}")
    for part, size in sizes.items():
        if size and not clear:
            click.echo(f"  {part:10}{size / 1e6:8.1f} MB")
