"""Capsules, from a file or an https:// URL."""

import re

from whybreak.model.captured import CapsuleSetup
from whybreak.sources.document import Document, Reader

_MARK = re.compile(rb'(?:^|[{,])\s*"format"\s*:\s*"whybreak-capsule"')


def is_url(document: Document) -> bool:
    return document.path is None and document.label.lower().startswith(("https://", "http://"))


def is_capsule(document: Document) -> bool:
    """Without its NULs, UTF-16 reads as ASCII. The mark stays near the start even if the keys are sorted."""
    return is_url(document) or bool(_MARK.search(document.head.replace(b"\0", b"")))


def read(document: Document, format: str | None = None) -> CapsuleSetup:
    from whybreak.sources.capsule.decoding import capsule_in

    return CapsuleSetup(document.label, (), trusted=False, capsule=capsule_in(document))


READERS = (Reader(("capsule",), 0, is_url, read), Reader(("capsule",), 5, is_capsule, read))
