"""Ask uv to fetch a wheel or to resolve requirements.

Registries and requirements go in on standard input, so no credential is in its arguments or its variables.
"""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from uv import find_uv_bin

from whybreak.builders.pypi.configuration import Configuration, unsigned
from whybreak.builders.pypi.target import Target
from whybreak.errors import BuildError
from whybreak.folders import cache_folder, scratch_folder
from whybreak.installed import normalised

_FOR_A_BUILD = re.compile(
    r"PATH|PATHEXT|HOME|USERPROFILE|APPDATA|SYSTEMROOT|COMSPEC|NETRC|LANG|LC_ALL|TMPDIR|TEMP|TMP|CC|CXX|"
    r"(UV|XDG|SSL)_\w+|\w+_PROXY",
    re.IGNORECASE,
)
_PROGRAM = find_uv_bin()  # not safe to call from several threads


class RegistryDown(BuildError):
    """No package can be fetched, so none should be taken for gone."""


@dataclass(frozen=True)
class Uv:
    target: Target
    configuration: Configuration
    cache: Path

    def install(self, requirement: str, *where: str) -> None:
        """Unpack one wheel. None of its code runs."""
        self._pip("install", [requirement], "--no-deps", "--no-build", "--requirements=-", *where)

    def resolve(
        self,
        requirements: Sequence[Requirement],
        *,
        constraints: Sequence[str] = (),
        without: Sequence[str] = (),
        until: datetime | None = None,
        build: bool = False,
    ) -> dict[str, str]:
        """Versions by name. With `build`, a package that has no wheel may be asked what it requires.

        Only the name, extras and range of a requirement are passed on, since it may come from a stranger's package.
        """
        lines = [f"{normalised(one.name)}[{','.join(sorted(one.extras))}]{one.specifier}" for one in requirements]
        with scratch_folder(cache_folder() / "pypi" / "work") as work:
            (work / "constraints.txt").write_text("\n".join(constraints), "utf-8")
            (work / "overrides.txt").write_text("\n".join(f"{name}; os_name == 'none'" for name in without), "utf-8")
            options = [f"--{name}={(work / f'{name}.txt').as_uri()}" for name in ("constraints", "overrides")]
            options += [f"--exclude-newer={until.isoformat()}"] if until else []
            options += [] if build else ["--no-build"]
            text = self._pip("compile", lines, "-", "--no-header", "--no-annotate", *options, secrets=not build)
        return {normalised(name): version for name, version in re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE)}

    def make_environment(self, folder: Path) -> None:
        self._run(["venv", "--relocatable", "--no-project", *self.target.options, str(folder)], "", secrets=False)

    def _pip(self, command: str, lines: Sequence[str], *options: str, secrets: bool = True) -> str:
        insecure = [f"--allow-insecure-host={host}" for host in self.configuration.registries.trusted_hosts]
        python = () if any(option.startswith("--python=") for option in options) else self.target.options
        stdin = "\n".join([*self._registries(), *lines])
        return self._run(["pip", command, *python, *insecure, *options], stdin, secrets=secrets)

    def _registries(self) -> Iterator[str]:
        registries = self.configuration.registries
        if registries.no_index:
            yield "--no-index"
        else:
            yield from (f"--index-url {url}" for url in [registries.index] if url)
            yield from (f"--extra-index-url {url}" for url in registries.extra_indexes)
        yield from (f"--find-links {url}" for url in registries.find_links)

    def _run(self, arguments: Sequence[str], stdin: str, *, secrets: bool) -> str:
        variables = self.configuration.variables
        if not secrets:
            variables = {name: value for name, value in variables.items() if _FOR_A_BUILD.fullmatch(name)}
        self.cache.mkdir(parents=True, exist_ok=True)
        fixed = ["--no-config", "--no-progress", "--color=never", "--no-python-downloads", f"--cache-dir={self.cache}"]
        done = subprocess.run(
            [_PROGRAM, *fixed, *arguments],
            input=stdin.encode(),
            env=variables,
            cwd=self.cache.parent,
            capture_output=True,
            check=False,
        )
        if not done.returncode:
            return done.stdout.decode(errors="replace")
        said = done.stderr.decode(errors="replace")
        output = without_registries(re.sub(r"(?m)^Using .*\n", "", said), self.configuration)
        if re.search(r"Failed to fetch|Request failed|error sending request", said) and "404" not in output:
            raise RegistryDown("The registry of Python packages cannot be reached.", output)
        raise BuildError("uv cannot install the packages that are asked for.", output)


def without_registries(text: str, configuration: Configuration) -> str:
    """A token may be anywhere in a URL, and even the name of a private registry is private."""
    text = re.sub(r"\b(?:\w+\+)?(?:https?|ssh|file)://[^\s`'\")]+", "<url>", text)
    for host in filter(None, {urlsplit(unsigned(url)).hostname for url in configuration.urls}):
        text = text.replace(host, "<registry>")
    return text
