"""A `package.json`, as npm resolves it at some moment."""

from dataclasses import replace
from datetime import datetime

from whybreak.builders.npm import registry
from whybreak.builders.npm.client import Client
from whybreak.errors import BuildError, SetupError
from whybreak.model.npm import NpmPackages
from whybreak.sources.document import Document
from whybreak.sources.npm.manifest import SECTIONS, asked_for, json_of, own_manifests, relative, table

_RESOLVED_BY = ("name", "version", "workspaces", "overrides", "peerDependencies", "peerDependenciesMeta", "bin")


def resolved_at(document: Document, moment: datetime | None) -> NpmPackages | None:
    """None for now. Gives None if the project asks for no packages."""
    assert document.path
    root, manifests = document.path.parent, own_manifests(document, json_of(document))
    if not any(map(asked_for, manifests.values())):
        return None
    files = {}
    for folder, manifest in manifests.items():
        kept = files[f"{folder}/package.json".lstrip("/")] = {k: manifest[k] for k in _RESOLVED_BY if k in manifest}
        for section in SECTIONS:
            kept[section] = {
                name: f"file:{root / folder / wanted[5:]}" if str(wanted).startswith("file:") else wanted
                for name, wanted in table(manifest, section).items()
            }
    try:
        found = registry.resolved(Client(root), files, moment.isoformat() if moment else None, "--force")
    except BuildError as error:
        when = f"as of {moment:%Y-%m-%d}" if moment else "today"
        raise SetupError(f"npm cannot resolve {document.label} {when}.", error.output) from None
    return replace(found, label=document.label, root=relative(root, document.project))
