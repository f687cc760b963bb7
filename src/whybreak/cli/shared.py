"""Option types and printing that several commands share."""

import os
import re
import sys
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import msgspec

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_PART = r"(\d+\.?\d*|\.\d+)(ms|s|m|h|$)"

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
no_color_option = click.option("--no-color", is_flag=True, help="Use no colour. NO_COLOR does the same.")
show_values_option = click.option("--show-values", is_flag=True, help="Do not redact secrets.")


class Duration(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip().lower()
        if not re.fullmatch(f"(?:{_PART})+", text):
            self.fail(f"{value!r} is no duration. Give seconds, or a unit, as in 90, 15m or 1h30m.", param, ctx)
        return sum(float(number) * _UNITS[unit or "s"] for number, unit in re.findall(_PART, text))


def assignments(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    """The callback of `--env`."""
    if not all("=" in value[1:] for value in values):
        raise click.BadParameter("it takes NAME=value.")
    return {name: value for name, _, value in (given.partition("=") for given in values)}


def format_names(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    """What a shell completes `--format` to."""
    from whybreak.sources import readers

    return sorted({name for reader in readers() for name in reader.formats if name.startswith(incomplete)})


def colour(no_color: bool) -> bool | None:
    """As `click.echo` takes it: None means only on a terminal."""
    return False if no_color or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None


def print_json(result: "msgspec.Struct") -> None:
    from whybreak.report.saved import to_json

    sys.stdout.buffer.write(to_json(result))
    sys.stdout.buffer.flush()
