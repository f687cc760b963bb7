"""The command line. Each command is one thin module over the public API, loaded only when it is used."""

import sys

from whybreak import __version__


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(f"whybreak {__version__}")
        return
    from whybreak.cli.group import run_and_exit

    run_and_exit(sys.argv[1:])
