"""Environment snapshots: dotenv files and `printenv` dumps."""

import io
import re

from whybreak.errors import InputError
from whybreak.model.setup import Setup, Unknown, Variables
from whybreak.sources.document import Document, Reader

_ASSIGNMENT = re.compile(r"^([A-Za-z_]\w*)=(.*)$", re.MULTILINE)


def _read(document: Document, format: str | None) -> Setup:
    from dotenv.parser import parse_stream

    text = document.data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    values = dict(_ASSIGNMENT.findall(text))
    dump = "PATH" in values and values["PATH"][:1] not in "'\"" and bool({"HOME", "PWD", "SHLVL", "_"} & {*values})
    if not (dump := format == "printenv" or (dump and not format)):
        values = {}
        for binding in parse_stream(io.StringIO(text)):
            if binding.error:
                raise InputError(f"{document.label}, line {binding.original.line}: expected NAME=value.")
            if binding.key and binding.value is not None:
                values[binding.key] = binding.value
    known = {name: Unknown() if value == "***" else value for name, value in values.items()}
    return Setup(document.label, (Variables(document.label, known, complete=dump),))


READERS = (Reader(("dotenv", "printenv"), 40, lambda document: True, _read),)
