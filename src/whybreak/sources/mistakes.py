"""What the user may have meant by a side that is no file."""

import os
import re
from contextlib import suppress
from difflib import get_close_matches

from whybreak.errors import InputError
from whybreak.git import git
from whybreak.sources.document import Document


def why_unreadable(document: Document) -> str:
    label = document.label
    if _is_revision(document):
        return f"{label} is a git revision. Name a file in it, as in {label}:uv.lock. For commits, use git bisect."
    if document.is_folder:
        return f"{label} is a folder, and no virtual environment. Name a file in it."
    if assignment := re.match(r"(\w+)=", label):  # its value may be a secret
        return f"{assignment[0]}… is no file. Put each side's variables in a dotenv file, and name that."
    if re.fullmatch(r"\d+[-/.]\d+[-/.]\d+(?:[T ].*)?|yesterday|today|.* ago", label):
        return f"{label} is neither a file nor a date. Write a date as year-month-day."
    meant = _likely_file(document)
    return f"{label} does not exist." + (f" Did you mean {meant}?" if meant else "")


def _is_revision(document: Document) -> bool:
    with suppress(InputError):
        return bool(git(document.project, "rev-parse", "--verify", "--end-of-options", f"{document.label}^{{commit}}"))
    return False


def _likely_file(document: Document) -> str | None:
    """That path from the project's top, or a neighbour of nearly that name."""
    if document.label and os.path.exists(from_top := document.project / document.label):
        return os.path.relpath(from_top)
    folder, name = os.path.split(document.label)
    with suppress(OSError):
        if close := get_close_matches(name, os.listdir(folder or "."), n=1, cutoff=0.85):
            return os.path.join(folder, close[0])
    return None
