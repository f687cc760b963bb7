"""A config file: its own text, and a tree that says where each setting stands in that text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Literal

from msgspec import Struct

from whybreak.model.setup import Part

Shape = Literal["scalar", "map", "list", "documents"]
BOM = "\ufeff"
_HALF_A_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")


class Node(Struct, eq=False, gc=False):
    """A value, and the member of a map or list that holds it. Positions are offsets in `ConfigFile.text`.

    ```
    port: 8080  # a comment⏎
    ^head ^start            ^tail
        ^key_end
              ^end
    ```

    A member among lines runs to the end of its last line, and one between commas to the end of its value.
    """

    shape: Shape
    start: int
    end: int
    value: str = ""
    """A scalar's text, with quotes and escapes resolved."""
    quoted: bool = False
    properties: str = ""
    """YAML's anchor and tag, or `*` for an alias."""
    inline: bool = True
    """Whether the value can be cut out alone. A block of lines, or an empty value, moves only with its key."""
    children: "Sequence[Node]" = ()
    inner: int = 0
    """Just after the opening bracket. 0 where the members are lines."""
    key: str = ""
    """The JSON Pointer from its parent, of several steps for a dotted key. Empty for an item."""
    head: int = 0
    key_end: int = 0
    tail: int = 0
    section: bool = False
    """Whether it has a `[header]`, so that it must come after its parent's plain keys."""


@lru_cache(maxsize=4096)
def step(key: str) -> str:
    """A key as a step of a JSON Pointer. Keys recur, so the cache saves both time and memory."""
    if not key.isascii():
        key = _HALF_A_CHARACTER.sub(lambda half: ascii(half[0])[1:-1], key)
    return "/" + key.replace("~", "~0").replace("/", "~1")


def keys_of(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


@dataclass(frozen=True)
class Encoding:
    """What stands between a file's bytes and its text, which has no BOM and ends every line with a line feed."""

    bom: bool
    newline: str
    """A file with mixed line ends keeps them in its text, and has a line feed here."""
    ended: bool
    """Whether the last line has a line end."""

    @staticmethod
    def decode(data: bytes) -> "tuple[str, Encoding]":
        whole = data.decode("utf-8", "surrogateescape")
        text, feeds = whole.removeprefix(BOM), whole.count("\n")
        newline = "\n" if "\r" not in text else "\r" if not feeds else "\r\n" if text.count("\r\n") == feeds else "\n"
        text = text.replace(newline, "\n")
        ended = text[-1:] in ("", "\n")
        return text if ended else text + "\n", Encoding(whole.startswith(BOM), newline, ended)

    def encode(self, text: str) -> bytes:
        text = text if self.ended else text.removesuffix("\n")
        return (BOM * self.bom + text.replace("\n", self.newline)).encode("utf-8", "surrogateescape")


@dataclass(frozen=True, eq=False)
class ConfigFile(Part):
    kind: ClassVar[str] = "config"
    path: Path
    """Where it lies, or for a revision's file, where it would lie in the working tree."""
    format: str
    text: str
    encoding: Encoding
    root: Node | None = None
    """None for a file that is compared by lines."""
    why_lines: str = ""
    """As in `is a template`."""
    references: Sequence[tuple[int, str]] = ()
    """Where each `&anchor` and `*alias` stands, in order."""

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1
