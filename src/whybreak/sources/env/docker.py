"""`docker inspect` of one container or image, whole or through `--format '{{json .Config.Env}}'`."""

import json
import re
from typing import Any

from whybreak.errors import InputError
from whybreak.model.env import Omission
from whybreak.sources.env.reading import Reading

_OMITS = Omission("HOME|HOSTNAME", "Docker sets it only when the container starts")
_OPENING = re.compile(r"""\A(?>\[?\w.*\n|[^\s\[{].*\n|\s)*+(?=\[\s*["{]|\{\s*")""")
"""A prompt or title may stand above it."""
_ENV = re.compile(r'"Env"\s*:\s*(?:\[|null)')
_BARE_LIST = re.compile(r'\[\s*(?>"[^"=\s]+(?:=(?>[^"\\]|\\.)*+)?"\s*,?\s*)++\]')


def recognises(text: str) -> bool:
    if '"Env"' not in text and '"PATH=' not in text:
        return False
    opening = _OPENING.match(text)
    if opening is None or opening[0].strip().count("\n") > 2:
        return False
    if _BARE_LIST.match(text, opening.end()):
        return '"PATH=' in text
    inspected = '"Config"' in text and ('"Id"' in text or text[opening.end()] == "[")
    return bool(_ENV.search(text)) and (inspected or '"PATH=' in text)


def read(text: str, label: str) -> Reading:
    opening = _OPENING.match(text)
    try:
        found, _ = json.JSONDecoder().raw_decode(text, opening.end() if opening else 0)
    except json.JSONDecodeError as error:
        raise InputError(f"{label}, line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{label}: too deeply nested, or too long a number, for `docker inspect`.") from None
    entries = _entries(found, label)
    if not isinstance(entries, list) or not all(isinstance(e, str) and "\0" not in e for e in entries):
        raise InputError(f"{label}: Config.Env is no list of NAME=value, as `docker inspect` writes.")
    # A bare name is one that `docker run -e NAME` had no value for.
    split = (entry.partition("=") for entry in entries)
    return Reading({name: value for name, equals, value in split if name and equals}, omits=_OMITS)


def _entries(found: Any, label: str) -> Any:
    if isinstance(found, list) and found and isinstance(found[0], dict):
        if len(found) > 1:
            raise InputError(f"{label} describes {len(found)} containers or images. Inspect just one.")
        found = found[0]
    if isinstance(found, dict):
        config = found.get("Config", found)
        return (config["Env"] or []) if isinstance(config, dict) and "Env" in config else None
    return found
