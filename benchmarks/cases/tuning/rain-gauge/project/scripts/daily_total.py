"""Print the rain of one day."""

import click

from gauge.units import millimetres


@click.command()
@click.argument("tips", type=int)
def main(tips: int) -> None:
    """Print the total."""
    click.echo(f"{millimetres(tips):.1f} mm")


if __name__ == "__main__":
    main()
