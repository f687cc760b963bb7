"""A Docker image as a place to start containers, and to build packages in."""

import argparse
import csv
import hashlib
import io
import json
import posixpath
import subprocess
from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from shlex import join, quote
from tempfile import TemporaryDirectory

from whybreak.errors import InputError, SetupError
from whybreak.model.events import Working
from whybreak.runners.container.conversation import START, Heard, ask_client, converse
from whybreak.runners.container.script import SHELL, Script, launch_of
from whybreak.runners.container.survey import NO_SHELL, Survey, inside, survey_script
from whybreak.runners.runner import Venue, Watch

CONFINED = ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--pids-limit=4096"]
_OURS = "/.whybreak"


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
        self._name, self._scratch = str(options.docker_image), venue.scratch
        self.title = f"the Docker image {self._name}"
        self.trusted = venue.trusted or not options.sandbox
        confined = [] if self.trusted else [*CONFINED, *([] if options.network else ["--network=none"])]
        self._arguments = ["--log-driver=none", *confined, *options.docker_run_args]
        given = _known_arguments(options.docker_run_args)
        self.chosen_folder, self.has_volumes = bool(given.workdir), bool(given.volume)

        venue.notify(Working(f"Starting a container of {self._name}"))
        self._look_around()
        found = ask_client(["docker", "image", "inspect", "--", self._name])
        if found.returncode:
            raise self._failure(found.stderr.decode(errors="replace"))
        facts = json.loads(found.stdout)[0]
        self._name = facts["Id"]  # the tag may move while we search
        self._arguments.append("--pull=never")
        own = facts["Config"].get("Entrypoint") or []
        self.entrypoint: list[str] = own if given.entrypoint is None else list(filter(None, [given.entrypoint]))
        if self.entrypoint and "/" in self.entrypoint[0]:  # trials may start in another folder
            self.entrypoint[0] = posixpath.join(self.survey.folder, self.entrypoint[0])
        digest = hashlib.sha256(ascii((self._name, options.docker_run_args)).encode()).hexdigest()[:20]
        self.key = f"docker-{digest}" + ("" if venue.trusted else "-untrusted")

    def _look_around(self) -> None:
        """Files made in a mounted folder show that mounts work, whose they are out here, and if ours are open to it."""
        with TemporaryDirectory(dir=self._scratch) as name:
            folder, chunks = Path(name), list[bytes]()
            folder.chmod(0o777)
            (folder / "private").mkdir(mode=0o700)
            script = survey_script(f"stat -c %u:%g {_OURS} >{_OURS}/owner", f"true >{_OURS}/private/entered")
            self.run(script, [mount(folder, _OURS)], Watch(chunks.append, lambda: inf), patience=inf)  # it may pull
            if not (folder / "owner").exists():
                raise SetupError(
                    f"Containers cannot write in {self._scratch}. Use a daemon on this machine, "
                    "and set TMPDIR to a folder that it can mount."
                )
            self.is_foreign = (folder / "owner").stat().st_uid != folder.stat().st_uid
            self.is_shut_out = not (folder / "private/entered").exists()
            self._us = (folder / "owner").read_text().strip()
        self.survey = Survey.read(b"".join(chunks), fresh=True)

    def _argv(self, script: Script, arguments: Sequence[str]) -> list[str]:
        """Up to the arguments of the container's shell. Where two options clash, the later one holds."""
        ours = [
            "--rm",
            "--interactive",
            f"--name=whybreak-{script.tag}",
            "--label=whybreak",
            f"--entrypoint={SHELL[0]}",
        ]
        return ["docker", "run", *self._arguments, *arguments, *ours, "--", self._name]

    def _remove(self, script: Script) -> None:
        ask_client(["docker", "rm", "--force", "--volumes", f"whybreak-{script.tag}"])

    def run_on_terminal(self, script: Script, arguments: Sequence[str]) -> int:
        """The container's input is the user's, so the script comes as a file."""
        with TemporaryDirectory(dir=self._scratch) as folder:
            (path := Path(folder, "script")).write_bytes(bytes(script))
            path.chmod(0o444)
            try:
                return subprocess.call([*self._argv(script, [*arguments, mount(path, _OURS), "--tty"]), _OURS])
            finally:
                self._remove(script)

    def run(self, script: Script, arguments: Sequence[str], watch: Watch, patience: float = START) -> Heard:
        """In a container that is gone when this returns or raises."""
        heard = None
        try:
            heard = converse([*self._argv(script, arguments), *SHELL[1:]], script, watch, patience)
        finally:
            if heard is None or not heard.whole:
                self._remove(script)
        heard.check(self.title)
        if heard.status is None and not heard.stopped and watch.started is None:
            raise self._failure(heard.remarks or f"the container did not start (exit {heard.client_status})")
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
        arguments = [mount(path, inside(path), writable=may) for path, may in folders.items()]
        arguments.append(f"--workdir={inside(folder)}")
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
