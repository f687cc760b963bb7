"""JSON, with the comments and trailing commas that `tsconfig.json` and its kin allow."""

import json
import re

from whybreak.model.config import Node, step
from whybreak.sources.config.brackets import Brackets
from whybreak.sources.config.syntax import Malformed

_GAP = r"(?>[ \t\r\n]++|//.*+|/\*(?s:.*?)\*/)*+"
_STRING = r'"(?>[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_WORD = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null|NaN|-?Infinity"


def _string(quoted: str) -> str:
    return str(json.loads(quoted)) if "\\" in quoted else quoted[1:-1]


_JSON = Brackets(
    gap=re.compile(_GAP),
    key=re.compile(f"({_STRING}){_GAP}:{_GAP}"),
    scalar=re.compile(f"{_STRING}|{_WORD}"),
    string=_string,
    pointer=lambda key: step(_string(key)),
)


def parse(text: str) -> Node:
    root = _JSON.value(text, _JSON.skip(text, 0), 0)
    if (rest := _JSON.skip(text, root.end)) < len(text):
        raise Malformed(rest, "expected the file to end")
    root.head, root.tail = 0, len(text)
    return root
