"""What the parsers share: the limits, and the errors."""

MOST_BYTES = 32 * 2**20
MOST_DEPTH = 128
MOST_EXPANDED = 5_000_000
"""The values that a YAML file's aliases may add to it, were they all written out."""


class Refused(Exception):
    """A file that is past a limit."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position

    def located(self, text: str) -> str:
        position = min(self.position, len(text) - 1)
        line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
        return f"line {line}, column {max(column, 1)}: {self}"


class Malformed(Refused):
    """A file that is not valid in its format."""


def too_deep(position: int) -> Refused:
    return Refused(position, f"the nesting is deeper than the limit of {MOST_DEPTH} levels")
