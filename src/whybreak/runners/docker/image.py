"""A Docker image as a place to start containers, and to build packages in."""

import argparse
import csv
import hashlib
import io
import json
import subprocess
from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from shlex import join, quote
from tempfile import TemporaryDirectory

from whybreak.errors import InputError, SetupError
from whybreak.model.events import Working
from whybreak.runners.container.conversation import Heard, ask_client, converse
from whybreak.runners.container.script import SHELL, Script, launch_of
from whybreak.runners.container.survey import NO_SHELL, Survey, inside, survey_script
from whybreak.runners.runner import Venue, Watch

CONFINED = ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=4096"]
_PROBE = "/.whybreak-probe"


def mount(source: Path, target: str, *, writable: bool = True) -> str:
    fields = ["type=bind", f"source={source}", f"target={target}", *([] if writable else ["readonly"])]
    csv.writer(line := io.StringIO()).writerow(fields)
    return f"--mount={line.getvalue().rstrip()}"


def _known_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Those of the user's arguments for `docker run` that we must work with."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--entrypoint")
    parser.add_argument("--workdir", "-w")
    parser.add_argument("--volume", "-v", "--mount", "--volumes-from")
    try:
        return parser.parse_known_args(arguments)[0]
    except argparse.ArgumentError as error:
        raise InputError(f"--docker-run-arg: {error}.") from None


class Image:
    is_host = False

    def __init__(self, venue: Venue) -> None:
        options = venue.options
        self._name = str(options.docker_image)
        self.title = f"the Docker image {self._name}"
        self.trusted = venue.trusted or not options.sandbox
        confined = [] if self.trusted else [*CONFINED, *([] if options.network else ["--network=none"])]
        self._arguments = [*confined, *options.docker_run_args]
        given = _known_arguments(options.docker_run_args)
        self.chosen_folder, self.has_volumes = bool(given.workdir), bool(given.volume)

        venue.notify(Working(f"Starting a container of {self._name}"))
        self._look_around(venue.scratch)
        found = ask_client(["docker", "image", "inspect", "--", self._name])
        if found.returncode:
            raise self._failure(found.stderr.decode(errors="replace"))
        facts = json.loads(found.stdout)[0]
        self._name = facts["Id"]  # the tag may move while we search
        self._arguments.append("--pull=never")
        own = facts["Config"].get("Entrypoint") or []
        self.entrypoint: list[str] = own if given.entrypoint is None else list(filter(None, [given.entrypoint]))
        digest = hashlib.sha256(ascii((self._name, options.docker_run_args)).encode()).hexdigest()[:20]
        self.key = f"docker-{digest}" + ("" if venue.trusted else "-untrusted")

    def _look_around(self, scratch: Path) -> None:
        """A file made in a mounted folder shows that mounts work, and whose the container's files are out here."""
        with TemporaryDirectory(dir=scratch) as name:
            folder, chunks = Path(name), list[bytes]()
            folder.chmod(0o777)
            script = survey_script(f"stat -c %u:%g {_PROBE} >{_PROBE}/owner")
            self.run(script, [mount(folder, _PROBE)], Watch(chunks.append, lambda: inf))
            if not (folder / "owner").exists():
                raise SetupError(
                    f"Containers cannot write in {scratch}. Use a daemon on this machine, "
                    "and set TMPDIR to a folder that it can mount."
                )
            self.is_foreign = (folder / "owner").stat().st_uid != folder.stat().st_uid
            self._us = (folder / "owner").read_text().strip()
        self.survey = Survey.read(b"".join(chunks), fresh=True)

    def run(self, script: Script, arguments: Sequence[str], watch: Watch) -> Heard:
        """In a container that is gone when this returns or raises."""
        name, heard = f"whybreak-{script.tag}", None
        ours = ["--rm", "--interactive", f"--name={name}", "--label=whybreak", f"--entrypoint={SHELL[0]}"]
        try:
            argv = ["docker", "run", *self._arguments, *arguments, *ours, "--", self._name, *SHELL[1:]]
            heard = converse(argv, script, watch)
        finally:
            if heard is None or not heard.whole:
                ask_client(["docker", "rm", "--force", "--volumes", name])
        heard.check(self.title)
        if heard.status is None and not heard.stopped and watch.started is None:
            raise self._failure(heard.remarks or f"the container ended at once, with status {heard.client_status}")
        return heard

    def execute(
        self,
        argv: Sequence[str],
        *,
        variables: Mapping[str, str],
        folder: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> "subprocess.CompletedProcess[bytes]":
        """As our own user, so that what is built in our cache is ours."""
        folders = {**dict.fromkeys(readable, False), **dict.fromkeys(writable, True)}
        if not any(folder.is_relative_to(other) for other in folders):
            folders[folder] = False
        arguments = [mount(path, inside(path), writable=may) for path, may in folders.items()]
        script, chunks = Script(self.survey.temporary), list[bytes]()
        usual = self.survey.variables.get("PATH", "/usr/bin:/bin")
        changes = {**variables, "PATH": ":".join(filter(None, [variables.get("PATH"), usual]))}
        if self.is_foreign and self._us:
            arguments.append(f"--user={self._us}")
            changes = {"HOME": script.temporary, **changes}
        errors = f"{script.temporary}.stderr"
        script.begin(inside(folder))
        script.collect("stderr", errors)
        script.run(launch_of(["sh", "-c", f"exec {join(argv)} 2>{quote(errors)}"], changes, usual), None)
        heard = self.run(script, arguments, Watch(chunks.append, lambda: inf))
        if not heard.whole:
            raise self._failure(heard.remarks or "the container of a build step was ended from outside")
        return subprocess.CompletedProcess(
            argv, heard.status or 0, b"".join(chunks), heard.collected.get("stderr", b"")
        )

    def _failure(self, said: str) -> SetupError:
        lines = (line for line in said.splitlines() if line and not line.startswith(("WARNING", "Run '", "See '")))
        message = " ".join(list(lines)[-3:]).replace("docker: ", "").rstrip(".")
        if NO_SHELL.search(said):
            message += ". Trials need an image that has sh"
        elif "bind source path does not exist" in said:
            message += ". Use a daemon on this machine, and set TMPDIR and WHYBREAK_CACHE to folders that it can mount"
        return SetupError(f"Docker failed: {message}.")
