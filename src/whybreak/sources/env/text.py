"""The text of a dump, and what a terminal puts around it."""

import io
import json
import re
from typing import IO

from whybreak.errors import InputError
from whybreak.sources.document import Document

MOST_BYTES = 20 * 2**20
"""Of any dump but a log."""

PROMPT = re.compile(
    r"""(?:\(\S+\)\ )*(?:
        \[?[\w.-]+@[\w.-]+[:\ ][^=]{0,200}?[$\#%](?:\ |$)    # dev@laptop:~/app$
      | (?:PS\ )?[A-Za-z]:\\[^=>]*>                          # C:\app>
      | (?:(?:ba|z)?sh-[\d.]+|[/~]\S*\ )[$\#%](?:\ |$)       # bash-5.2$
      | [$%❯➜](?:\ |$)
    )""",
    re.VERBOSE,
)
COLOURS = r"(?>\x1b\[[\d;]*[mK])*+"
_ONE_LINE_WITH_CR = re.compile(r"^(?:PATH|HOME|PWD|SHLVL|_)=.*\r$", re.MULTILINE)


def opened(document: Document) -> IO[str]:
    """Bytes that are not UTF-8 survive, as they do in `os.environ`."""
    return io.TextIOWrapper(document.open(), json.detect_encoding(document.head), "surrogateescape", newline="")


def text_of(document: Document, most: int = -1) -> str:
    """All of it, or its first characters."""
    if most < 0:
        document.refuse_over(MOST_BYTES, document.size)
    with opened(document) as file:
        try:
            return file.read(most)
        except UnicodeError:
            raise undecodable(document) from None


def undecodable(document: Document) -> InputError:
    encoding = json.detect_encoding(document.head).upper()
    return InputError(f"{document.label} begins as {encoding} does, but is not valid {encoding}. Save it as UTF-8.")


def with_plain_line_ends(text: str) -> str:
    """A carriage return that only a few values end in is part of them, and often the very cause."""
    if "\r" not in text:
        return text
    if "\n" not in text:
        return text.replace("\r", "\n")
    if text.count("\r\n") * 3 >= text.count("\n") or _ONE_LINE_WITH_CR.search(text):
        return text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    return text
