"""From bytes to a capsule whose every field has been checked."""

import json
import re
from pathlib import PurePosixPath

import msgspec

from whybreak.errors import InputError
from whybreak.model.capsule import FORMAT, MOST_BYTES, VERSION, Capsule
from whybreak.sources.capsule import is_url
from whybreak.sources.document import Document

MOST_SIGNATURE_LINES = 200


def capsule_in(document: Document) -> Capsule:
    if is_url(document):
        from whybreak.sources.capsule.download import download

        data = download(document.label, MOST_BYTES)
    elif document.path is None or document.is_folder:
        raise InputError(f"{document.label} {'is a folder' if document.path else 'does not exist'}.")
    else:
        document.refuse_over(MOST_BYTES, document.size)
        data = document.data
    document.refuse_over(MOST_BYTES, len(data))
    return decode(data, document.label)


def decode(data: bytes, label: str) -> Capsule:
    tree = _json_in(data, label)
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise InputError(f"{label} is no capsule. `whybreak capture` makes one.")
    if isinstance(version := tree.get("version"), int) and version > VERSION:
        raise InputError(
            f"{label} is a capsule of version {version}, and this whybreak reads up to {VERSION}. Upgrade whybreak."
        )
    try:
        # Encoding refuses a lone surrogate, which JSON's escapes can spell.
        capsule = msgspec.json.decode(msgspec.json.encode(tree), type=Capsule)
        _check(capsule)
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        problem = re.sub(r"Expected `str` matching regex '.*'", "A value that is not allowed there", str(error))
        raise InputError(f"{label} is not a valid capsule: {problem[:300]}. Ask for a fresh capture.") from None
    return capsule


def _json_in(data: bytes, label: str) -> object:
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        if FORMAT not in error.doc and error.pos == 0:
            hint = " For a web page, use the address of the raw file." if error.doc.lstrip().startswith("<") else ""
            raise InputError(f"{label} is no capsule: it is {'not JSON' if error.doc else 'empty'}.{hint}") from None
        if error.pos >= len(error.doc.rstrip()) or ("\n" not in error.doc[error.pos :] and error.msg != "Extra data"):
            raise InputError(f"{label} is cut short at line {error.lineno}. Ask for the whole file.") from None
        around = error.msg == "Extra data" or not error.doc[: error.pos].strip()
        problem = "there is text around the capsule. Remove it" if around else f"the capsule is damaged ({error.msg})"
        raise InputError(f"{label}, line {error.lineno}: {problem}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label} is not a valid capsule: {error}.") from None


def _without_repeats(items: list[tuple[str, object]]) -> dict[str, object]:
    """A key that stands twice would let a capsule show one thing to its reader, and run another."""
    if len(found := dict(items)) < len(items):
        raise ValueError("one object has the same key twice")
    return found


def _check(capsule: Capsule) -> None:
    """What the types cannot say."""
    signature = capsule.run.signature
    if max(map(len, (signature.raised, signature.errors, signature.lines))) > MOST_SIGNATURE_LINES:
        raise ValueError("`run.signature` has too many lines")
    if signature.status != capsule.run.status or signature.hung != (capsule.run.status is None):
        raise ValueError("`run.status` and `run.signature` disagree")
    if not capsule.run.command[0] or capsule.run.command[0].startswith("-"):
        raise ValueError("`run.command` does not start with a program")
    edits = capsule.repository.edits if capsule.repository else {}
    files = {path for path, edit in edits.items() if edit.state != "deleted"}
    for path, edit in edits.items():
        if path in files and files.intersection(map(str, PurePosixPath(path).parents)):
            raise ValueError(f"the edited file {path} lies within another")
        end = 1
        for hunk in edit.hunks:
            if hunk.line < end:
                raise ValueError(f"the hunks of {path} overlap")
            end = hunk.line + len(hunk.removed)
