"""Reports as JSON."""

import re

import msgspec


def to_json(result: msgspec.Struct) -> bytes:
    """Indented, with every character that a terminal would act on escaped."""
    text = msgspec.json.format(msgspec.json.encode(result), indent=2).decode()
    text = re.sub(r"\[\n +(\d+),\n +(\d+)\n +\]", r"[\1, \2]", text) if '"applied"' in text else text
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda m: f"\\u{ord(m[0]):04x}", text).encode() + b"\n"
