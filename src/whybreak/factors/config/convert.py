"""Write a config file in another format, or refuse by naming the value that would not survive."""

import datetime
import json
import math
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from whybreak.model.config import Node, keys_of, step
from whybreak.sources.config import parse

_CERTAIN = re.compile(r"true|false|null|[-+]?(?:0|[1-9]\d*)(?:\.\d+(?:[eE][-+]\d+)?)?|\d{4}-\d\d-\d\d", re.IGNORECASE)
_UNCERTAIN = re.compile(
    r"yes|no|on|off|[-+]?(?:0[box][\da-f_]+|\.inf|\.nan|\.?\d[\d_:]*(?:\.\d*)?(?:e[-+]?\d+)?)", re.I
)
"""Plain YAML that its versions read differently, unless it is also `_CERTAIN`."""


class Unconvertible(Exception):
    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"{name or 'the top level'} {why}")


def convert(text: str, source: str, target: str) -> str:
    root = parse(text, source)
    if root.shape == "documents":
        if len(root.children) > 1:
            raise Unconvertible("/1", "is a second document")
        root = root.children[0]
    _check(root, "", source)
    return _WRITERS[target](_data(text, root, source))


def _check(node: Node, name: str, source: str) -> None:
    """Refuse what plain data cannot hold."""
    if tag := next((word for word in node.properties.split() if word.startswith("!")), None):
        raise Unconvertible(name, f"has the tag {tag}")
    is_plain = source == "yaml" and node.shape == "scalar" and not node.quoted and node.properties != "*"
    if is_plain and _UNCERTAIN.fullmatch(node.value) and not _CERTAIN.fullmatch(node.value):
        raise Unconvertible(name, f"is {node.value}, which YAML 1.1 and 1.2 read differently")
    seen = set()
    for index, child in enumerate(node.children):
        if child.key in seen and source != "toml":
            raise Unconvertible(name + child.key, "is repeated")
        seen.add(child.key or index)
        _check(child, name + (child.key or f"/{index}"), source)


def _data(text: str, root: Node, source: str) -> Any:
    if source == "toml":
        return tomllib.loads(text)
    if source == "dotenv-file":
        import io

        import dotenv

        return dotenv.dotenv_values(stream=io.StringIO(text), interpolate=False)
    if source == "yaml":
        import yaml

        try:
            return yaml.load(text, yaml.CSafeLoader) if root.start < root.end else {}
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            raise Unconvertible(f"line {mark.line + 1}" if mark else "a date", "is not plain data") from None

    def plain(node: Node) -> Any:
        if node.shape == "scalar":
            return json.loads(node.value) if source == "json" and not node.quoted else node.value
        values = [plain(child) for child in node.children]
        keys = ("".join(keys_of(child.key)) for child in node.children)
        return values if node.shape == "list" else dict(zip(keys, values, strict=True))

    return plain(root)


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar, in data whose keys are all strings."""
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else ((str(i), item) for i, item in enumerate(value)):
        if not isinstance(key, str):
            raise Unconvertible(name + step(str(key)), "has a key that is not a string")
        yield from _leaves(inner, name + step(key))


def _json(data: Any) -> str:
    for name, value in _leaves(data):
        if isinstance(value, datetime.date | datetime.time) or (isinstance(value, float) and not math.isfinite(value)):
            raise Unconvertible(name, f"is {value}, which JSON has no type for")
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _yaml(data: Any) -> str:
    import yaml

    for name, value in _leaves(data):
        if isinstance(value, datetime.time):
            raise Unconvertible(name, f"is {value}, which YAML has no type for")

    class Dumper(yaml.SafeDumper):
        """PyYAML quotes what YAML 1.1 would misread. This adds what 1.2 would, such as `1e3`."""

    Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(rf"(?:{_UNCERTAIN.pattern})$", re.I), None)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True)


def _toml(data: Any) -> str:
    import tomlkit

    for name, value in _leaves(_map(data, "")):
        if value is None:
            raise Unconvertible(name, "is null, which TOML has no type for")
    return tomlkit.dumps(data)


def _map(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unconvertible(name, "is not a map")
    return value


def _words(data: Any, name: str = "") -> dict[str, str]:
    """A map of scalars, for the formats that have only text."""
    for key, value in _map(data, name).items():
        if value is None or isinstance(value, dict | list):
            kind = "null" if value is None else "a map" if isinstance(value, dict) else "a list"
            raise Unconvertible(name + step(str(key)), f"is {kind}, and this format has only text there")
    return {str(key): str(value).lower() if isinstance(value, bool) else str(value) for key, value in data.items()}


def _ini(data: Any) -> str:
    lines = []
    for section, members in _map(data, "").items():
        lines.append(f"[{section}]")
        for key, value in _words(members, step(str(section))).items():
            if (
                value != value.strip()
                or not f"{section}{key}{value}".isprintable()
                or re.search(r"[=:]|^[\[#; ]|^$", key)
            ):
                raise Unconvertible(step(str(section)) + step(key), "has characters that INI cannot quote")
            lines.append(f"{key} = {value}".rstrip())
        lines.append("")
    return "\n".join(lines)


def _properties(data: Any) -> str:
    import javaproperties

    return javaproperties.dumps(_words(data), timestamp=False)


def _dotenv(data: Any) -> str:
    lines = []
    for key, value in _words(data).items():
        if not re.fullmatch(r"[\w.]+", key) or re.search(r"['\\\r]", value):
            raise Unconvertible(step(key), "has characters that readers of dotenv files disagree on")
        lines.append(f"{key}={value}\n" if re.fullmatch(r"[\w@%+=:,./-]*", value) else f"{key}='{value}'\n")
    return "".join(lines)


_WRITERS: dict[str, Callable[[Any], str]] = {
    "json": _json,
    "yaml": _yaml,
    "toml": _toml,
    "ini": _ini,
    "properties": _properties,
    "dotenv-file": _dotenv,
}
