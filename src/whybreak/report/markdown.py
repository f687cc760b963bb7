"""A report as GitHub Flavored Markdown, for an issue, a pull request or a job summary.

A backslash does not stop GitHub from acting on `@name`, `#12`, `:emoji:` or a URL, but a code span does. So any
word that is not plainly a word goes in one.
"""

import re
from collections.abc import Iterable

from whybreak.model.report import Report
from whybreak.report import outline
from whybreak.report.outline import Block, Cell, Code, Facts, Heading, Lines, Paragraph, Table

_PLAIN = re.compile(r"(?!(?i:gh)-\d)(?:[^\W_]+(?:['/,-][^\W_]+)*|\d+\.\d+|[+−→…])%?")
_OPENS_A_LIST = re.compile(r"^(\d+(?=[.)])|(?=\+))")


def render(report: Report) -> str:
    blocks = (*outline.findings(report), *outline.record(report))
    return "\n\n".join([f"## whybreak: {outline.TITLES[report.status]}", *map(_block, blocks)])


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"### {_prose(block.text)}"
        case Paragraph():
            return _OPENS_A_LIST.sub(r"\1\\", _prose(block.text))
        case Lines():
            text = "\n".join(block.lines)
            fence = _backticks(text, least=3)
            return f"{fence}text\n{text}\n{fence}"
        case Table():
            rows = (_row(_cell(cell).replace("|", r"\|") for cell in row) for row in block.rows)
            return "\n".join([_row(block.heads), _row("---" for _ in block.heads), *rows])
        case Facts():
            return "\n".join(f"- **{label}:** {_cell(cell)}" for label, cell in block.rows)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    return " ".join(_code(part.text) if isinstance(part, Code) else _prose(part) for part in cell)


def _prose(text: str) -> str:
    return " ".join(map(_word, text.split()))


def _word(word: str) -> str:
    unbracketed = word.lstrip("(")
    core = unbracketed.rstrip(".,;:)")
    if not core:
        return _code(word)
    shown = core if _PLAIN.fullmatch(core) else _code(core)
    return word[: -len(unbracketed)] + shown + unbracketed[len(core) :]


def _code(text: str) -> str:
    fence = _backticks(text, least=1)
    # A renderer drops one space from each end, unless there is nothing else.
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{pad}{text}{pad}{fence}" if text else ""


def _backticks(text: str, least: int) -> str:
    """More than the text has in a row, so that it cannot close them."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
