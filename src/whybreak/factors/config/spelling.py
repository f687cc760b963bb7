"""What a value means, and how it is written on one line."""

import json
import re
from collections.abc import Hashable, Iterator

from whybreak.model.config import ConfigFile, Node, keys_of

_NOT_A_WORD = re.compile(r"[-+.\d].*|true|false|yes|no|on|off|[yn~=]|null|inf(?:inity)?|nan|<<|", re.I | re.DOTALL)
"""What some reader takes for other than a string, unless it is quoted."""
_ENDS_A_PLAIN_VALUE = re.compile(r"[,\[\]{}?]|^:|:$")


def meaning(file: ConfigFile, node: Node) -> Hashable:
    """Equal for values that no reader tells apart. A number is its spelling, so `3.1` is not `3.10`."""
    if node.shape == "scalar":
        return node.properties, node.value, node.quoted and bool(_NOT_A_WORD.fullmatch(node.value))
    return node.properties, node.shape, *[(key_meaning(file, child), meaning(file, child)) for child in node.children]


def key_meaning(file: ConfigFile, node: Node) -> Hashable:
    """In YAML, `on` and `"on"` are two keys."""
    quoted = file.format == "yaml" and node.key and file.text[node.head] in "\"'"
    return (node.key, "quoted") if quoted and _NOT_A_WORD.fullmatch(node.key[1:]) else node.key


def one_line(file: ConfigFile, node: Node, *, between_commas: bool = False) -> str:
    """As it is written, less its comments and line ends. For YAML, this is valid anywhere."""
    lead = f"{node.properties} " if node.properties.startswith(("&", "!")) else ""
    if node.shape != "scalar":
        inside = ", ".join([member_line(file, child, between_commas=True) for child in node.children])
        return lead + (f"{{{inside}}}" if node.shape == "map" else f"[{inside}]")
    written = file.text[node.start : node.end]
    if file.format != "yaml":
        return written if "\n" not in written else _quoted(node.value) if node.quoted else node.value
    if node.properties == "{":
        return f"{{{written}}}"
    if node.quoted:
        return written if node.inline and "\n" not in written else lead + _quoted(node.value)
    if "\n" in node.value or (between_commas and _ENDS_A_PLAIN_VALUE.search(node.value)) or not node.value:
        return lead + _quoted(node.value)
    return written if node.inline and "\n" not in written else lead + node.value


def member_line(file: ConfigFile, node: Node, *, between_commas: bool = False) -> str:
    """A value with its key, if it has one."""
    value = one_line(file, node, between_commas=between_commas)
    if not node.key:
        return value
    key = file.text[node.head : node.key_end].removeprefix("? ") if node.key_end else ".".join(keys_of(node.key))
    if file.format == "yaml" and key[:1] not in "\"'" and _ENDS_A_PLAIN_VALUE.search(key):
        key = _quoted(key)
    return f"{key}{': ' if file.format in ('json', 'yaml') else ' = '}{value}"


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=not value.replace("\n", "").isprintable())


def leaves(node: Node, name: str) -> Iterator[tuple[str, Node]]:
    """Every scalar within a value, with its pointer. `{name: TOKEN, value: x}` also gives x the name TOKEN."""
    waiting = [(name, node)]
    while waiting:
        name, node = waiting.pop()
        if node.shape == "scalar":
            yield name, node
            continue
        waiting += [(name + (child.key or f"/{index}"), child) for index, child in enumerate(node.children)]
        if len(node.children) <= 4:
            named = {child.key.lower(): child for child in node.children}
            if "/value" in named and (label := named.get("/name") or named.get("/key")):
                waiting.append((f"{name}/{label.value}", named["/value"]))
