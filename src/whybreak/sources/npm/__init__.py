"""The lock files of npm, Yarn and pnpm, and `package.json` by date. Each is imported only when it is read."""

import re
from datetime import datetime

from whybreak.errors import InputError
from whybreak.model.setup import Part, Setup
from whybreak.sources.dated import Manifest, is_date
from whybreak.sources.document import Document, Reader


def _is_npm(document: Document) -> bool:
    named = document.name.lower().endswith(("package-lock.json", "npm-shrinkwrap.json"))
    return named or (b'"lockfileVersion"' in document.head[:2000] and document.name != "bun.lock")


def _is_yarn(document: Document) -> bool:
    marks = rb"^(?:\xef\xbb\xbf)?(?:# yarn lockfile v1|__metadata:\s+version:)"
    return document.name.lower().endswith("yarn.lock") or bool(re.search(marks, document.head[:2000], re.MULTILINE))


def _is_pnpm(document: Document) -> bool:
    named = document.name.lower().endswith(("pnpm-lock.yaml", "pnpm-lock.yml"))
    return named or bool(re.search(rb"^(?:\xef\xbb\xbf)?lockfileVersion: ", document.head[:2000], re.MULTILINE))


def _is_dated_manifest(document: Document) -> bool:
    return document.name == "package.json" and is_date(document.partner)


def _read_npm(document: Document, format: str | None) -> Setup:
    from whybreak.sources.npm.manifest import json_of, relative
    from whybreak.sources.npm.package_lock import packages_in

    assert document.path
    lock = json_of(document)
    beside = None if "packages" in lock else document.sibling("package.json")
    root = relative(document.path.parent, document.project)
    return Setup(document.label, (packages_in(lock, json_of(beside) if beside else {}, document.label, root),))


def _read_yarn(document: Document, format: str | None) -> Setup:
    from whybreak.sources.npm import yarn

    return Setup(document.label, (yarn.read(document),))


def _read_pnpm(document: Document, format: str | None) -> Setup:
    from whybreak.sources.npm import pnpm

    return Setup(document.label, (pnpm.read(document),))


def _read_manifest(document: Document, format: str | None) -> Setup:
    if part := _resolved_at(document, None):
        return Setup(document.label, (part,))
    raise InputError(f"{document.label} asks for no packages.")


def _resolved_at(manifest: Document, moment: datetime | None) -> Part | None:
    from whybreak.sources.npm.dated import resolved_at

    return resolved_at(manifest, moment)


def _manifest_beside(other: Document) -> Document | None:
    if other.name == "package.json":
        return other
    return other.sibling("package.json") if _is_npm(other) or _is_yarn(other) or _is_pnpm(other) else None


READERS = [
    Reader(("package-lock",), 10, _is_npm, _read_npm),
    Reader(("yarn-lock",), 10, _is_yarn, _read_yarn),
    Reader(("pnpm-lock",), 10, _is_pnpm, _read_pnpm),
    Reader((), 5, _is_dated_manifest, _read_manifest),
]
MANIFESTS = [Manifest(_manifest_beside, ("package.json",), _resolved_at)]
