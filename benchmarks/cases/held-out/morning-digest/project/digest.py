"""Turn saved pages into entries for the digest."""

from markdownify import markdownify
from readability import Document


def entry(html):
    page = Document(html)
    return f"## {page.title()}\n\n{markdownify(page.summary(html_partial=True)).strip()}\n"
