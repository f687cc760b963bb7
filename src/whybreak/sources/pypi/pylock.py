"""`pylock.toml` (PEP 751)."""

import re
from collections import defaultdict
from typing import Any

from whybreak.errors import InputError
from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import home_of, index_of, package_at, toml_of, vcs_url

_MEMBERSHIP = re.compile(r"""["']([^"']+)["'] +(not +)?in +(?:extras|dependency_groups)\b""")


def read(document: Document) -> PythonRequirements:
    lock = toml_of(document)
    if not lock["lock-version"].startswith("1."):
        raise InputError(f"{document.label} has lock-version {lock['lock-version']}. Only 1 is known.")

    def as_extra(found: re.Match[str]) -> str:
        subject = "os_name" if found[1] in lock.get("default-groups", ()) else "extra"
        holds = (subject == "extra") != bool(found[2])
        return f"{subject} {'==' if holds else '!='} {found[1]!r}"

    pins = []
    extras: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for entry in lock["packages"]:
        name, marker = normalised(entry["name"]), entry.get("marker", "")
        pins.append(Pin(name, _package(entry, document), _MEMBERSHIP.sub(as_extra, marker)))
        for extra, _ in _MEMBERSHIP.findall(marker):
            extras[extra] += (name,) if " and " not in marker else ()
    return PythonRequirements(document.label, tuple(pins), extras=dict(extras))


def _package(entry: dict[str, Any], document: Document) -> PythonPackage:
    version = entry.get("version", "")
    if vcs := entry.get("vcs"):
        url = vcs.get("url") or (home_of(document) / vcs["path"]).resolve().as_uri()
        return PythonPackage(version, vcs_url(vcs["type"], url, vcs["commit-id"], vcs.get("subdirectory")))
    if direct := entry.get("directory") or entry.get("archive"):
        inner = direct.get("subdirectory", "")
        if "url" in direct:
            return PythonPackage(
                version, direct["url"] + f"#subdirectory={inner}" * bool(inner), hashes=_hashes(direct)
            )
        return package_at(f"{direct['path']}/{inner}", version, document)
    hashes = (text for file in (entry.get("sdist", {}), *entry.get("wheels", ())) for text in _hashes(file))
    return PythonPackage(entry["version"], index=index_of(entry.get("index")), hashes=tuple(hashes))


def _hashes(file: dict[str, Any]) -> tuple[str, ...]:
    return tuple(f"{kind}:{digest}" for kind, digest in file.get("hashes", {}).items() if kind.startswith("sha"))
