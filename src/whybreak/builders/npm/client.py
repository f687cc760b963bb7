"""This machine's npm, with the user's own registries and credentials. It never runs a package's scripts."""

import json
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from weakref import finalize

from whybreak import system
from whybreak.errors import BuildError, SetupError
from whybreak.folders import cache_folder, remove, scratch_folder

QUIET = {
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_update_notifier": "false",
    "npm_config_progress": "false",
    "npm_config_color": "false",
    "npm_config_loglevel": "error",
    "npm_config_global": "false",
    "npm_config_dry_run": "false",
}
_ADDRESS = re.compile(r"\bhttps?://[^/\s]+")


class Client:
    """For one project. `work` lasts as long as the client, and is swept away later if we are killed."""

    def __init__(self, settings: Path) -> None:
        self.settings = settings
        self.cache = cache_folder().resolve() / "npm"
        (self.cache / "work").mkdir(parents=True, exist_ok=True)
        stack = ExitStack()
        self.work = stack.enter_context(scratch_folder(self.cache / "work"))
        self.lock = threading.RLock()
        finalize(self, stack.close)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    @contextmanager
    def project(self, files: Mapping[str, object]) -> Iterator[Path]:
        """A passing project with some JSON files, and the user's `.npmrc`."""
        folder = self.new_folder()
        try:
            for name, content in {"package.json": {}, **files}.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(json.dumps(content))
            with suppress(FileNotFoundError):
                shutil.copyfile(self.settings / ".npmrc", folder / ".npmrc")
            yield folder
        finally:
            remove(folder)

    def npm(self, folder: Path, *arguments: str) -> bytes:
        return self.run([self._program, *arguments], folder, f"npm {arguments[0]}")

    def run(self, argv: Sequence[str], folder: Path, step: str, variables: Mapping[str, str] | None = None) -> bytes:
        """The output of npm or another package manager, or a BuildError that names no registry."""
        done = _start(argv, folder, {"npm_config_ignore_scripts": "true", **(variables or {})})
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            raise BuildError(f"{step} failed.", self._without_hosts(output.replace(str(folder), ".")))
        return done.stdout

    @cached_property
    def _program(self) -> str:
        if program := shutil.which("npm"):
            return program
        raise SetupError("npm is needed to fetch npm packages, and is not on PATH.")

    @cached_property
    def config(self) -> dict[str, Any]:
        """npm leaves credentials out of it."""
        with self.project({}) as folder:
            done = _start([self._program, "config", "list", "--json"], folder, {})
        if done.returncode:
            raise SetupError("npm cannot read its configuration.", done.stderr.decode(errors="replace"))
        return dict(json.loads(done.stdout))

    def registry(self, name: str) -> str:
        return str(self.config.get(f"{name.partition('/')[0]}:registry") or self.config.get("registry"))

    def _without_hosts(self, text: str) -> str:
        addresses = [str(value) for name, value in self.config.items() if name.endswith(("registry", "proxy"))]
        for host in filter(None, {urlsplit(address).hostname for address in (*addresses, *_ADDRESS.findall(text))}):
            text = re.sub(rf"(?:\w+://(?:[^/\s]*@)?)?\b{re.escape(host)}\b(?::\d+)?", "<registry>", text)
        return "\n".join(line for line in text.splitlines() if "A complete log of this run" not in line)


def _start(argv: Sequence[str], folder: Path, variables: Mapping[str, str]) -> "subprocess.CompletedProcess[bytes]":
    ours = {**QUIET, **variables}
    replaced = {name.lower() for name in ours}  # npm reads these names in either case
    theirs = {name: value for name, value in system.environment().items() if name.lower() not in replaced}
    return subprocess.run(
        argv, cwd=folder, env=theirs | ours, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
