"""A report as one page. It has no script and loads nothing, and its policy tells the browser to refuse both."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from whybreak.model.report import Report
from whybreak.report import outline, words
from whybreak.report.outline import Block, Cell, Code, Facts, Heading, Lines, Paragraph, Table
from whybreak.report.picture import Picture, Row, picture_of

MOST_LABELLED = 60
MOST_NAMED = 1000


def render(report: Report) -> str:
    title = outline.TITLES[report.status]
    names = [words.name_of(change) for cause in report.causes for change in cause.changes]
    body = [*map(_block, (*outline.findings(report), *outline.record(report))), *_figure(report)]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>whybreak: {escape(words.listed(names, 3) or title)}</title>",
            f"<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>\n</head>\n<body>",
            f'<main>\n<h1 class="{report.status}"><small>whybreak</small> {title}</h1>',
            *body,
            "</main>\n</body>\n</html>",
        ]
    )


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"<h2>{escape(block.text)}</h2>"
        case Paragraph():
            return f"<p>{escape(block.text)}</p>"
        case Lines():
            text = escape("\n".join(block.lines))
            return f'<pre class="{block.role}">\n{text}</pre>'
        case Table():
            rows = "\n".join(f"<tr>{_each('td', map(_cell, row))}</tr>" for row in block.rows)
            return f"<table>\n<thead><tr>{_each('th', block.heads)}</tr></thead>\n<tbody>\n{rows}\n</tbody>\n</table>"
        case Facts():
            rows = "\n".join(f"<dt>{label}</dt><dd>{_cell(cell)}</dd>" for label, cell in block.rows)
            return f"<dl>\n{rows}\n</dl>"


def _cell(cell: Cell) -> str:
    return " ".join(
        f'<code class="{part.role}">{escape(part.text)}</code>' if isinstance(part, Code) else escape(part)
        for part in cell
    )


def _each(tag: str, contents: Iterable[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def _name(name: str) -> str:
    return escape(words.printable(name))


def _figure(report: Report) -> Iterator[str]:
    if not report.trials or not report.varied:
        return
    picture = picture_of(report)
    yield "<h2>Trials</h2>"
    yield "<p>A row is a trial. A filled cell has the bad setup's value, and an empty one the good setup's."
    if picture.columns < len(picture.others):
        yield "Neighbouring differences share a cell, which is half as strong where only some of them were applied."
    yield '</p>\n<table class="trials">'
    yield from _heads(picture)
    width, expected = len(picture.pinned) + bool(picture.others) + 2, 1
    for purpose, rows in groupby(picture.rows, key=lambda row: row.trial.purpose):
        yield f'<tbody>\n<tr><th colspan="{width}" scope="rowgroup">{purpose}</th></tr>'
        for row in rows:
            if row.number > expected:
                skipped = words.count(row.number - expected, "trial")
                yield f'<tr><td colspan="{width}" class="gap">{skipped} not drawn</td></tr>'
            yield _trial(row, len(report.varied), words.verbs(report.matcher)[row.trial.outcome])
            expected = row.number + row.times
        yield "</tbody>"
    yield "</table>"
    if picture.others:
        listed = _name(words.listed([*picture.pinned, *picture.others], MOST_NAMED))
        yield f"<details><summary>The differences, from left to right</summary><p><code>{listed}</code></p></details>"


def _heads(picture: Picture) -> Iterator[str]:
    yield '<thead><tr><th class="number">#</th>'
    for name in picture.pinned:
        yield f'<th class="pinned" title="{_name(name)}"><span>{_name(name)}</span></th>'
    if picture.others:
        count = words.count(len(picture.others), "other" if picture.pinned else "difference")
        labels = _each("span", map(_name, picture.others)) if len(picture.others) <= MOST_LABELLED else ""
        yield f'<th class="others">{count}<div>{labels}</div></th>'
    yield "<th>Outcome</th></tr></thead>"


def _trial(row: Row, size: int, outcome: str) -> str:
    trial = row.trial
    took = "from the cache" if trial.cached else words.duration(trial.seconds)
    remark = f"{f'&nbsp;×{row.times}' * (row.times > 1)}{' cached' * trial.cached}"
    cells = [f'<td class="pinned">{_strip([float(on)])}</td>' for on in row.pinned]
    cells += [f'<td class="others">{_strip(row.shares)}</td>'] if row.shares else []
    return (
        f'<tr class="{trial.outcome}" title="{row.applied:,} of {size:,} applied, {took}">'
        f'<td class="number">{row.number}</td>{"".join(cells)}<td>{outcome}<small>{remark}</small></td></tr>'
    )


def _strip(shares: Sequence[float]) -> str:
    """One thick line for each shade. Where there is room, dashes cut it into cells."""
    lines, start = {"none": "", "some": "", "all": ""}, 0
    for shade, run in groupby("all" if share == 1 else "some" if share else "none" for share in shares):
        length = len(list(run))
        lines[shade] += f"M{start} .5h{length}"
        start += length
    paths = "".join(f'<path class="{shade}" d="{line}"/>' for shade, line in lines.items() if line)
    cells = "cells" if 1 < len(shares) <= MOST_LABELLED else ""
    return f'<svg class="{cells}" viewBox="0 0 {len(shares)} 1" preserveAspectRatio="none">{paths}</svg>'
