"""Run a stranger's code in a bubblewrap sandbox: trials, and the install scripts of their packages."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from whybreak import builders, system
from whybreak.errors import InputError, SetupError
from whybreak.runners.bubble import PATH, Bubble, read_only
from whybreak.runners.environment import Places, environment_of
from whybreak.runners.host import Host, platform_key
from whybreak.runners.local import LocalRunner
from whybreak.runners.process import run_process
from whybreak.runners.runner import Job, Runner, Venue, Watch
from whybreak.trial.hints.probe import SCRIPTS
from whybreak.trial.workspace.overlay import bubblewrap
from whybreak.trial.workspace.view import View

_OTHER_WAYS = "--docker-image IMAGE runs it in a container instead, and --no-sandbox runs it unconfined, as you."


@contextmanager
def open_runner(venue: Venue) -> Iterator[Runner]:
    if venue.options.in_place:
        raise InputError("--in-place would let a capsule's code change your files. It needs --no-sandbox.")
    if venue.source == venue.project and Path.home().resolve().is_relative_to(venue.project):
        raise InputError(f"A capsule's code would see {venue.project}, which holds your home folder. Run in a clone.")
    yield SandboxRunner(venue, _working_bubble(venue))


def _working_bubble(venue: Venue) -> Bubble:
    if not system.LINUX:
        problem = "Its sandbox, bubblewrap, needs Linux."
    elif not bubblewrap():
        problem = "Install bubblewrap for that (apt install bubblewrap, or dnf install bubblewrap)."
    else:
        bubble = Bubble(venue.scratch, venue.project, network=venue.options.network)
        done = SandboxSite(bubble).execute(["/bin/sh", "-c", ":"], variables={}, folder=Path("/"))
        if not done.returncode:
            return bubble
        said = done.stderr.decode(errors="replace").strip().rstrip(".")
        problem = f"bubblewrap cannot make one here ({said}). Allow it unprivileged user namespaces."
    raise InputError(f"A capsule is a stranger's code, and runs only in a sandbox. {problem} {_OTHER_WAYS}")


class SandboxSite(Host):
    def __init__(self, bubble: Bubble) -> None:
        self._bubble = bubble
        self.trusted = False

    @property
    def key(self) -> str:
        return f"{platform_key()}-sandbox"

    def execute(
        self,
        argv: Sequence[str],
        *,
        variables: Mapping[str, str],
        folder: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> "subprocess.CompletedProcess[bytes]":
        path = os.pathsep.join(filter(None, [variables.get("PATH"), PATH]))
        environment = {**self._bubble.variables, "LANG": "C.UTF-8", **variables, "PATH": path}
        mounts = ["--dir", str(folder)]
        for shown in sorted({*readable, *writable}):  # a folder comes before those within it
            mounts += ["--bind", str(shown), str(shown)] if shown in writable else read_only([shown])
        mounts += self._bubble.without_credentials(readable)
        with self._bubble.command(argv, [*mounts, "--new-session"], environment, folder) as (command, descriptor):
            return subprocess.run(
                command, env={}, stdin=subprocess.DEVNULL, capture_output=True, check=False, pass_fds=[descriptor]
            )


class SandboxRunner(LocalRunner):
    """The local runner's views of the project, with nothing of this machine's user around them."""

    def __init__(self, venue: Venue, bubble: Bubble) -> None:
        super().__init__(venue)
        self._bubble = bubble
        self._way = "bind" if self._way == "copy" else self._way
        self.site = SandboxSite(bubble)
        self.inherited = bubble.variables

    @property
    def where(self) -> str:
        return f"a sandbox on this machine, {'with' if self._venue.options.network else 'without'} a network"

    def _cannot_start(self, program: str, reason: str) -> SetupError:
        return SetupError(
            f"Cannot start {program} in the sandbox: {reason}. It has only the system's programs and what was rebuilt. "
            "Give another command after --."
        )

    def _start(self, job: Job, provision: builders.Provision, view: View, watch: Watch, relocate: bool) -> int | None:
        with self._confined(job, provision, view) as (command, descriptor):
            return run_process(command, {}, self._venue.scratch, watch, job.stdin, pass_fds=[descriptor])

    def converse(self, job: Job) -> int:
        """Run a job on a terminal of its own, which is relayed to ours. It cannot type into ours."""
        import pty

        with (
            builders.provide(job.plan, self.site, self._venue.notify) as provision,
            self._workspace(self._way).view(job.plan, provision) as view,
            self._confined(job, provision, view) as (command, descriptor),
        ):
            os.set_inheritable(descriptor, True)
            return system.shell_status(os.waitstatus_to_exitcode(pty.spawn(["/usr/bin/env", "-i", *command])))

    def _confined(
        self, job: Job, provision: builders.Provision, view: View
    ) -> AbstractContextManager[tuple[list[str], int]]:
        project = self._venue.project
        places = Places(project=str(project), temporary=str(view.temporary), home=self.inherited["HOME"])
        base = {**self.inherited, "TMPDIR": str(view.temporary)}
        environment = environment_of(base, job.plan, provision, places)
        if "PATH" in job.plan.variables:
            environment["PATH"] = os.pathsep.join(filter(None, [environment.get("PATH"), PATH]))
        argv = [places.fill(argument) for argument in provision.command(job.command)]
        mounts = [*view.mounts, *read_only([SCRIPTS]), *self._bubble.without_credentials(provision.folders)]
        return self._bubble.command(argv, mounts, environment, project / self._venue.folder)
