"""Ask the registry, through npm, what was published and what it resolves to."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace

from whybreak.builders.npm.client import Client
from whybreak.model.npm import NpmPackages
from whybreak.sources.npm.manifest import relative, table, words
from whybreak.sources.npm.package_lock import packages_in


def releases(client: Client, name: str, version: str) -> dict[str, str | None]:
    """Each release of a package, with its time if the registry gives one. `version` is one that is known."""
    with client.project({}) as folder:
        found = json.loads(
            client.npm(folder, "view", "--json", "--", f"{name}@{version}", "name", "versions", "time") or "{}"
        )
    facts = found[0] if isinstance(found, list) else found
    return {release: table(facts, "time").get(release) for release in words(facts.get("versions"))}


def resolved(client: Client, manifests: Mapping[str, object], before: str | None, *options: str) -> NpmPackages:
    """What npm would install for some `package.json` files, at an ISO time or else now."""
    with client.project(manifests) as folder:
        dated = [f"--before={before}"] * bool(before)
        client.npm(folder, "install", "--package-lock-only", "--package-lock", "--lockfile-version=3", *dated, *options)
        lock = json.loads((folder / "package-lock.json").read_bytes())
    found = packages_in(lock, {}, "npm's resolution", ".")

    def from_root(path: str) -> str:
        return relative(os.path.normpath(folder / path), client.settings) if path.startswith("../") else path

    packages = {
        path: replace(
            package,
            link=package.link and from_root(package.link),
            origin=package.origin and re.sub(r"(?<=^file:).*", lambda match: from_root(match[0]), package.origin),
        )
        for path, package in found.packages.items()
    }
    return replace(found, packages=packages)
