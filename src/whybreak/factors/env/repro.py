"""Write variables as a dotenv file."""

import re
from collections.abc import Mapping

_PLAIN = re.compile(r"[\w@%+=:,./-]*")


def dotenv_text(values: Mapping[str, str | None]) -> str:
    """A dotenv file cannot unset, so that is left to a comment."""
    lines = [f"# unset {_name(name)}\n" for name, value in values.items() if value is None]
    lines += [f"{_name(name)}={_quoted(name, value)}\n" for name, value in values.items() if value is not None]
    return "".join(lines)


def _name(name: str) -> str:
    return f"'{name}'" if re.search(r"[\s#]", name) else name


def _quoted(name: str, value: str) -> str:
    """In a form that a dotenv reader and a shell read alike, wherever there is one."""
    if _PLAIN.fullmatch(value) and name != "PATH":  # a bare PATH would make it pass for `printenv`
        return value
    if not re.search(r"['\\\r]", value):
        return f"'{value}'"
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r") + '"'
