"""Values between brackets and commas, as JSON and TOML both have them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from whybreak.model.config import Node
from whybreak.sources.config.syntax import MOST_DEPTH, Malformed, too_deep


@dataclass(frozen=True)
class Brackets:
    gap: re.Pattern[str]
    """Space and comments, or nothing."""
    key: re.Pattern[str]
    """Its first group is the key. It goes on to the start of the value."""
    scalar: re.Pattern[str]
    string: Callable[[str], str]
    """What a quoted scalar says."""
    pointer: Callable[[str], str]
    """A key as a JSON Pointer."""

    def skip(self, text: str, position: int) -> int:
        found = self.gap.match(text, position)
        return found.end() if found else position

    def member(self, text: str, position: int, depth: int) -> Node:
        key = self.key.match(text, position)
        if not key:
            raise Malformed(position, "expected a key and its value")
        pointer = self.pointer(key[1])
        node = self.value(text, key.end(), depth + pointer.count("/") - 1)
        node.key, node.head, node.key_end = pointer, position, key.end(1)
        return node

    def value(self, text: str, start: int, depth: int) -> Node:
        """`depth` counts the maps and lists around it."""
        closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
        if depth + bool(closing) > MOST_DEPTH:
            raise too_deep(start)
        if not closing:
            return self._scalar(text, start)
        read, children = self.member if closing == "}" else self.value, []
        position = self.skip(text, start + 1)
        while not text.startswith(closing, position):
            children.append(child := read(text, position, depth + 1))
            position = self.skip(text, child.end)
            if text.startswith(",", position):
                position = self.skip(text, position + 1)
            elif not text.startswith(closing, position):
                raise Malformed(position, f"expected a comma or {closing}")
        shape, end = "map" if closing == "}" else "list", position + 1
        return Node(shape, start, end, children=children, inner=start + 1, head=start, tail=end)  # type: ignore[arg-type]

    def _scalar(self, text: str, start: int) -> Node:
        found = self.scalar.match(text, start)
        if not found:
            is_string = text.startswith('"', start)
            raise Malformed(
                start, "this string is not closed, or has a wrong escape" if is_string else "expected a value"
            )
        word, end = found[0], found.end()
        quoted = word[0] in "\"'"
        return Node("scalar", start, end, self.string(word) if quoted else word, quoted, head=start, tail=end)
