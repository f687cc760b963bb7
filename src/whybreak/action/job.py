"""Speak to the runner: workflow commands on stdout, and the files that its variables name."""

import io
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from whybreak.report.words import printable_lines

LARGEST_SUMMARY = 2**20
"""GitHub drops a larger one altogether."""
_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


class _Log(io.TextIOWrapper):
    def isatty(self) -> bool:
        """Some runners attach a terminal, but nobody is there to watch a spinner or to answer a question."""
        return False


def open_log() -> None:
    """Print all to one stream. The runner reads two in no fixed order, so a line could pass `shielded`'s token."""
    os.dup2(1, 2)
    sys.stdout = sys.stderr = _Log(sys.stdout.buffer, "utf-8", "backslashreplace", "\n", line_buffering=True)


@contextmanager
def shielded(folder: Path) -> Iterator[None]:
    """Within this, nothing that is printed is a workflow command, and the runner's files are throwaway ones."""
    real = {name: os.environ[name] for name in _FILES if name in os.environ}
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(dir=folder) as decoys:
        for name in real:
            os.environ[name] = os.path.join(decoys, name)
            Path(os.environ[name]).touch()
        print(f"::stop-commands::{token}", flush=True)
        try:
            yield
        finally:
            print(f"\n::{token}::", flush=True)
            os.environ.update(real)


def annotate(level: str, message: str) -> None:
    lines = printable_lines(message.replace("%", "%25"))
    print(f"::{level} title=whybreak::{'%0A'.join(lines)}", flush=True)


def set_outputs(outputs: Mapping[str, object]) -> None:
    end = secrets.token_hex(16)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def add_summary(markdown: str) -> None:
    """Whole blocks are left out from the end, if need be."""
    data = markdown.encode()
    if len(data) > LARGEST_SUMMARY:
        markdown = data[: LARGEST_SUMMARY - 1000].rpartition(b"\n\n")[0].decode() + "\n\nThe report has the rest.\n"
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write(text)
