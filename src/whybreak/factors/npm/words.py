"""How a package is shown and pinned."""

import hashlib
import json
import re

from whybreak.model.npm import UNKNOWN_ORIGIN, NpmPackage


def shown(package: NpmPackage | None, name: str) -> str | None:
    """Its version under a folder's name. An address is never shown: it may hold a private host or a token."""
    if package is None:
        return None
    if package.link:
        return f"link:{package.link}"
    if package.origin == UNKNOWN_ORIGIN:
        return f"{package.version} (from no registry)"
    if package.origin:
        commit = re.search(r"\b[0-9a-f]{40}\b", package.origin)
        mark = f"commit {commit[0][:10]}" if commit else f"archive {_digest(package.origin)}"
        return f"{package.version} ({mark})"
    return package.version if package.name == name else f"npm:{package}"


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:6]


def entry(name: str, value: object) -> str:
    """As it stands in `package.json`."""
    return f"{json.dumps(name)}: {json.dumps(value)}"


def override(manager: str, name: str, wanted: str | None) -> str:
    """What holds a dependency's dependency at a version, under pnpm or Yarn."""
    return f"overrides: {{{entry(name, wanted)}}}" if manager == "pnpm" else entry("resolutions", {name: wanted})
