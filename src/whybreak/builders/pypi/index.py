"""What uv has no command for: a project's list of releases, and its source as it was published."""

import logging
import os
import shutil
import ssl
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from packaging.version import InvalidVersion, Version
from unearth import Link, PackageFinder, TargetPython
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import PyPIClient

from whybreak.builders.pypi.configuration import Configuration, unsigned
from whybreak.builders.pypi.target import Target
from whybreak.builders.pypi.uv import without_registries
from whybreak.errors import BuildError
from whybreak.git import git
from whybreak.model.pypi import PythonPackage

logging.getLogger("unearth").addHandler(logging.NullHandler())  # its warnings name registries


def releases(name: str, configuration: Configuration) -> set[Version]:
    """All that have not been yanked, for whatever platform."""
    found = set()
    with _finder(name, configuration, f"The releases of {name} cannot be listed.") as finder:
        finder.ignore_compatibility = True
        for package in finder.find_all_packages(name):
            with suppress(InvalidVersion):
                found.add(Version(package.version or ""))
    return found


def fetch_source(
    name: str, package: PythonPackage, configuration: Configuration, target: Target, work: Path
) -> Path | None:
    """A folder to build in, or a wheel. None if the registry has no source of that version for this Python."""
    hashes: dict[str, list[str]] = {}
    for algorithm, _, digest in (text.partition(":") for text in package.hashes):
        hashes.setdefault(algorithm, []).append(digest)
    with _finder(None if package.url else name, configuration, f"The source of {name} cannot be fetched.") as finder:
        finder.target_python = TargetPython(Version(target.version.rstrip("+")).release)
        if package.url:
            link: Link | None = Link(package.url)
        else:
            matches = finder.find_matches(f"{name}=={package.version}")
            link = next((match.link for match in matches if not match.link.is_wheel), None)
        if link is None:
            return None
        if link.is_vcs:
            found = finder.download_and_unpack(link, work / "source")
            if link.vcs == "git":
                git(work / "source", "remote", "set-url", "origin", unsigned(link.url_without_fragment))
            return found
        fetched = finder.download(link, work / "download", hashes or None)
        return fetched if link.is_wheel else _unpacked(fetched, work / "source") / (link.subdirectory or "")


def _unpacked(source: Path, target: Path) -> Path:
    """Nothing lands outside the target, and a folder of the user's is never built in."""
    if source.is_dir():
        return shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".venv", ".tox"))
    if zipfile.is_zipfile(source):
        shutil.unpack_archive(source, target, "zip")
    else:
        with tarfile.open(source) as archive:
            archive.extractall(target, filter="data")
    inside = list(target.iterdir())
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else target


@contextmanager
def _finder(name: str | None, configuration: Configuration, failure: str) -> Iterator[PackageFinder]:
    registries, variables = configuration.registries, configuration.variables
    try:
        context = ssl.create_default_context(cafile=variables.get("SSL_CERT_FILE"))
        if certificate := variables.get("SSL_CLIENT_CERT"):
            context.load_cert_chain(certificate)
        plain = [Link(unsigned(url)).parsed.netloc for url in configuration.urls if url.startswith("http:")]
        hosts = [*(host.rpartition("://")[2] for host in registries.trusted_hosts), *plain]
        with PyPIClient(trusted_hosts=hosts, verify=context, proxy=_proxy(configuration), timeout=60) as session:
            session.auth = MultiDomainBasicAuth(prompting=False, index_urls=configuration.urls)
            session.follow_redirects = True
            finder = PackageFinder(session)  # type: ignore[arg-type]
            indexes = [*registries.extra_indexes, registries.index or finder.sources[0]["url"]]
            finder.sources.clear()
            first_only = variables["UV_INDEX_STRATEGY"] == "first-index"
            for url in _knowing(name, indexes, session, first_only) if name and not registries.no_index else ():
                finder.add_index_url(url)
            for url in registries.find_links:
                finder.add_find_links(url)
            yield finder
    except Exception as error:  # unearth passes on those of its HTTP client, of git and of the archives
        raise BuildError(failure, without_registries(str(error), configuration)) from None


def _knowing(name: str, indexes: Sequence[str], session: PyPIClient, first_only: bool) -> Iterator[str]:
    """The indexes to ask. unearth would pass over one that fails, to a shorter list or a stranger's package."""
    for url in indexes:
        page = f"{url.rstrip('/')}/{name}/" + "index.html" * url.startswith("file:")
        with session.get_stream(page) as response:
            if response.status_code == 404 or (response.status_code in (401, 403) and not first_only):
                continue
            response.raise_for_status()
        yield url
        if first_only:
            return


def _proxy(configuration: Configuration) -> str | None:
    """pip's own. The client finds one that is named by a variable."""
    return None if "HTTPS_PROXY" in os.environ else configuration.variables.get("HTTPS_PROXY")
