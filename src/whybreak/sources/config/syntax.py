"""What the parsers share: the limits, and the errors."""

import re

MOST_BYTES = 32 * 2**20
MOST_DEPTH = 128
MOST_EXPANDED = 5_000_000
"""The values that a YAML file's aliases may add to it, were they all written out."""
_EASY_TO_MISS = {
    "\xa0": "there is a no-break space",
    "[“”‘’]": "there are curly quotes",
    "^```": "there is a Markdown fence",
    "^<<<": "there is a merge conflict",
}


class Refused(Exception):
    """A file that is past a limit."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position

    def place(self, text: str) -> str:
        position = min(self.position, len(text) - 1)
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        return f"line {line}, column {max(column, 1)}"

    def located(self, text: str) -> str:
        return f"{self.place(text)}: {self}"


class Malformed(Refused):
    """A file that is not valid in its format."""

    def located(self, text: str) -> str:
        """With what a reader would not see, or a parser does not name, on that line or the one before."""
        start = text.rfind("\n", 0, max(text.rfind("\n", 0, self.position), 0)) + 1
        near = text[max(start, self.position - 200) : self.position + 3]
        culprits = (words for pattern, words in _EASY_TO_MISS.items() if re.search(pattern, near, re.MULTILINE))
        return super().located(text) + "".join(f" ({words})" for words in culprits)


def too_deep(position: int) -> Refused:
    return Refused(position, f"the nesting is deeper than the limit of {MOST_DEPTH} levels")
