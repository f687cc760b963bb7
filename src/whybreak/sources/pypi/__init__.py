"""Python packages: requirements files, lock files, `pyproject.toml` and virtual environments.

A format is a module here with `read(document)`, which is imported only when it is needed.
"""

import importlib
import re
from dataclasses import replace
from datetime import datetime

from whybreak.errors import InputError
from whybreak.model.pypi import Pin, PythonRequirements
from whybreak.model.setup import Part, Setup
from whybreak.sources.dated import Manifest, is_date
from whybreak.sources.document import Document, Reader

_LOCKS = {
    "uv": (r"uv\.lock", rb"(?ms)\A\W*^version = \d+\s*^(revision|requires-python) ="),
    "poetry": (r"poetry\.lock", rb"(?ms)^\[\[package\]\].*^python-versions ="),
    "pipfile": (r"pipfile\.lock", rb'"pipfile-spec"\s*:'),
    "pylock": (r"pylock(\.[^.]+)?\.toml", rb"(?ms)\A(?=.*^created-by =).*^lock-version ="),
}
"""By module: the file's usual name, and how to know it under another."""
_REQUIREMENTS_NAME = re.compile(r"(.*(requirements|constraints|freeze)(.*|[/\\][^/\\]*)\.(txt|in|lock))")
_PINNED = re.compile(rb"(?m)^[A-Za-z0-9][\w.-]*(\[[\w, .-]*\])? ?(== ?\d| @ \w|[<>~]=\d)")
_TABLE = re.compile(rb"(?m)^Package +Version\b.*\s+^-+ -+")
_ASSIGNMENT = re.compile(rb"(?m)^(export )?[\w.]+ *=(?!=)")


def _lock_of(document: Document) -> str | None:
    return next((kind for kind, (name, _) in _LOCKS.items() if re.fullmatch(name, document.name.lower())), None)


def _lock_inside(document: Document) -> str | None:
    head = document.head.removeprefix(b"\xef\xbb\xbf")
    head = re.sub(rb"(?m)^#.*", b"", head[:8000])
    return next((kind for kind, (_, sign) in _LOCKS.items() if re.search(sign, head)), None)


def _is_named_requirements(document: Document) -> bool:
    folder = document.path.parent.name if document.path else ""
    name = document.name.lower()
    return bool(_REQUIREMENTS_NAME.fullmatch(name)) or (folder == "requirements" and name.endswith((".txt", ".in")))


def _is_freeze(document: Document) -> bool:
    head = document.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")  # UTF-16 too
    pins, lines = len(_PINNED.findall(head)), len(re.findall(rb"(?m)^[^\s#-]", head))
    mostly = pins > len(_ASSIGNMENT.findall(head)) and pins >= (lines - 3) * 0.8  # a log may hold a freeze, too
    return mostly or bool(_TABLE.search(head[:500]))


def _is_environment(document: Document) -> bool:
    marks = ("pyvenv.cfg", "conda-meta")
    return document.is_folder and any((document.path / mark).exists() for mark in marks if document.path)


def _format_of(document: Document) -> str | None:
    if document.path is None or document.is_folder:
        return "venv" if _is_environment(document) else None
    if named := _lock_of(document) or ("requirements" if _is_named_requirements(document) else None):
        return named
    return _lock_inside(document) or ("requirements" if _is_freeze(document) else None)


def _is_manifest(document: Document) -> bool:
    """Beside another `pyproject.toml`, it is a config file."""
    other = document.partner
    return document.name == "pyproject.toml" and other is not None and (is_date(other) or bool(_format_of(other)))


def _part(document: Document, format: str) -> PythonRequirements:
    try:
        part: PythonRequirements = importlib.import_module(f"{__name__}.{format}").read(document)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else "its parts are not laid out as expected"
        raise InputError(f"{document.label} is not a valid {format} file: {problem}.") from None
    for pin in part.pins:
        _check(pin, document)
    return replace(part, folder=document.path and document.path.parent)


def _check(pin: Pin, document: Document) -> None:
    from packaging.markers import Marker

    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", pin.name):
        raise InputError(f"{document.label}: {pin.name[:80]!r} is not the name of a Python package.")
    package = pin.package
    texts = (pin.marker, package.version, package.url or "", package.index or "", *package.hashes)
    if not all(isinstance(text, str) and text.isprintable() for text in texts):
        raise InputError(f"{document.label}: the version, source or hashes of {pin.name} are not plain text.")
    try:
        if pin.marker:
            Marker(pin.marker)
    except ValueError:
        raise InputError(f"{document.label}: the marker of {pin.name} is not valid: {pin.marker[:80]}") from None


def _read(document: Document, format: str | None) -> Setup:
    format = format or ("pyproject" if _is_manifest(document) else _format_of(document))
    assert format
    if format == "venv":
        from whybreak.sources.pypi import venv

        return venv.read(document)
    return Setup(document.label, (_part(document, format),))


def _manifest_beside(other: Document) -> Document | None:
    format = _format_of(other)
    if format == "requirements":
        compiled = re.search(rb"(?m)^#.*(pyproject\.toml|uv export)", other.head)
        source = other.sibling("pyproject.toml" if compiled else f"{other.name.rpartition('.')[0]}.in")
        return source or other
    if other.name == "pyproject.toml":
        return other
    if format == "pipfile" and (asked := other.sibling("Pipfile")) and _part(asked, format).loose:
        return asked
    return (other.sibling("pyproject.toml") or other.sibling("requirements.txt")) if format else None


def _read_as_of(document: Document, until: datetime) -> Part | None:
    part = _part(document, {"pyproject.toml": "pyproject", "Pipfile": "pipfile"}.get(document.name, "requirements"))
    states_some = part.loose or any(pin.package.local is None for pin in part.pins)
    return replace(part, label=f"{document.label} as of {until.date()}", until=until) if states_some else None


READERS = (
    Reader(("venv",), 0, _is_environment, _read),
    Reader((*_LOCKS, "requirements", "pyproject"), 10, lambda d: bool(_lock_of(d)) or _is_manifest(d), _read),
    Reader((), 10, _is_named_requirements, _read),
    Reader((), 20, lambda document: _format_of(document) is not None, _read),
)
MANIFESTS = (Manifest(_manifest_beside, ("pyproject.toml", "requirements.in", "requirements.txt"), _read_as_of),)
