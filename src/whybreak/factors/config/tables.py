"""TOML can spread one table over headers, dotted keys and braces. Here its edits are gathered by table."""

import tomllib
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from whybreak.factors.config.template import Edit
from whybreak.model.config import ConfigFile, Node
from whybreak.sources.config import parse


def _prefixes(pointer: str) -> list[str]:
    return list(accumulate(f"/{step}" for step in pointer.split("/")[1:]))


def _members(node: Node, name: str = "") -> Iterator[tuple[str, Node]]:
    for child in node.children if node.shape == "map" else ():
        yield name + child.key, child
        yield from _members(child, name + child.key) if child.children else ()


def _tables(file: ConfigFile) -> set[str]:
    assert file.root
    names = {name if node.shape == "map" else name.rpartition("/")[0] for name, node in _members(file.root)}
    return {prefix for name in names for prefix in _prefixes(name)}


def implied(*files: ConfigFile) -> set[str]:
    """The tables that a file has only through the headers of tables below them."""
    found: set[str] = set()
    for file in files:
        headers = {member.key for member in file.root.children if member.section} if file.root else set()
        found |= {prefix for header in headers for prefix in _prefixes(header)} - headers
    return found


def gathered(good: ConfigFile, bad: ConfigFile, edits: Sequence[Edit]) -> list[tuple[str, list[Edit]]]:
    """Edits that must go together: those in a table that one side lacks, and those that would define a key twice."""
    good_has, bad_has = _tables(good), _tables(bad)
    names = {}
    for edit in (edit for edit in edits if edit.spot):
        others = None if edit.old and edit.new else bad_has if edit.old else good_has
        names[edit] = next((p for p in _prefixes(edit.name) if others is not None and p not in others), edit.name)
    taken, groups = set(names.values()), dict[object, tuple[str, list[Edit]]]()
    for edit in edits:
        name = next(p for p in _prefixes(names[edit]) if p in taken) if edit in names else edit.name
        groups.setdefault(name if edit in names else edit, (name, []))[1].append(edit)
    return list(groups.values())


def is_rewritten(group: Sequence[Edit]) -> bool:
    """Whether edits take one spelling away and bring another."""
    return len(group) > 1 and any(edit.old for edit in group) and any(edit.new for edit in group)


def is_spelled_two_ways(name: str, group: Sequence[Edit]) -> bool:
    """Whether they do that to what is a table on both sides."""
    whole = (node for edit in group if edit.name == name for node in (edit.old, edit.new) if node)
    return is_rewritten(group) and all(node.shape == "map" for node in whole)


def data_of(text: str) -> dict[str, Any]:
    return tomllib.loads(text, parse_float=lambda word: (word,))


def respelled(good: ConfigFile, bad: ConfigFile) -> ConfigFile:
    """The bad file's values in the good file's headers, dots and braces, if tomlkit can write that."""
    import tomlkit

    def update(table: MutableMapping[str, Any], wanted: MutableMapping[str, Any]) -> None:
        for key in [key for key in table if key not in wanted]:
            del table[key]
        for key, value in wanted.items():
            if isinstance(value, MutableMapping) and isinstance(table.get(key), MutableMapping):
                update(table[key], value)
            elif isinstance(value, MutableMapping | list):
                plain = value.unwrap()  # type: ignore[union-attr]
                if key not in table or repr(tomlkit.item(table[key]).unwrap()) != repr(plain):
                    table[key] = plain
            elif key not in table or tomlkit.item(table[key]).as_string() != tomlkit.item(value).as_string():
                table[key] = tomlkit.value(tomlkit.item(value).as_string())

    try:
        document = tomlkit.parse(good.text)
        update(document, tomlkit.parse(bad.text))
        text = tomlkit.dumps(document).removesuffix("\n") + "\n"
        return replace(bad, text=text, root=parse(text, "toml")) if data_of(text) == data_of(bad.text) else bad
    except Exception:  # tomlkit refuses some edits of dotted keys, each in its own way
        return bad
