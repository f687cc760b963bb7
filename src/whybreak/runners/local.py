"""Run trials on this machine, each in its own view of the project."""

import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from whybreak import builders, system
from whybreak.errors import InputError, ResetError, SetupError
from whybreak.model.events import Notice
from whybreak.report.words import listed
from whybreak.runners.environment import Places, environment_of
from whybreak.runners.files import Collector, write_outside
from whybreak.runners.host import Host
from whybreak.runners.process import cannot_start, run_process
from whybreak.runners.runner import Ended, Entrance, Job, Runner, Venue, Watch
from whybreak.trial.hints import probe
from whybreak.trial.workspace.copies import Copies
from whybreak.trial.workspace.in_place import InPlace
from whybreak.trial.workspace.overlay import WHOLE_MACHINE, Overlay, bubblewrap, bubblewrap_can, overlay_works
from whybreak.trial.workspace.relocation import Relocation
from whybreak.trial.workspace.snapshot import Snapshot
from whybreak.trial.workspace.view import View, Workspace

WAYS = {
    "overlay": "in an overlay on the project",
    "bind": "in a copy of the project, mounted at its path",
    "copy": "in a copy of the project",
    "in-place": "in the project itself",
}
WATCHED_RUNS = 2
"""The original is checked after this many first runs. Later changes to it are taken for the user's own edits."""
_CANNOT_RENAME = (b"EXDEV", b"cross-device link")


@contextmanager
def open_runner(venue: Venue) -> Iterator[Runner]:
    runner = LocalRunner(venue)
    yield runner
    runner.look_back()


def best_way(scratch: Path) -> str:
    if wanted := os.environ.get("WHYBREAK_WORKSPACE"):
        if wanted not in ("overlay", "bind", "copy"):
            raise InputError(f"WHYBREAK_WORKSPACE is {wanted}. Choose from overlay, bind and copy.")
        return wanted
    return "overlay" if overlay_works(scratch) else "bind" if bubblewrap_can([]) else "copy"


class LocalRunner:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._way = "in-place" if venue.options.in_place else best_way(venue.scratch)
        self._relocation = Relocation(venue.project, venue.scratch)
        self._lock = threading.Lock()
        self._workspaces: dict[str, Workspace] = {}
        self._runs = 0
        self.site = Host(trusted=venue.trusted)
        self.inherited: Mapping[str, str] = system.environment()
        self.entrance = Entrance()
        self.one_at_a_time = "--in-place has only one project to run in" if venue.options.in_place else None

    @property
    def where(self) -> str:
        return f"this machine, {WAYS[self._way]}"

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self._venue, may_be_live=self._way == "overlay")

    def _workspace(self, way: str) -> Workspace:
        project, scratch = self._venue.project, self._venue.scratch
        with self._lock:
            if way not in self._workspaces:
                self._workspaces[way] = (
                    InPlace(project, scratch)
                    if way == "in-place"
                    else Overlay(self._snapshot, scratch, project)
                    if way == "overlay"
                    else Copies(self._snapshot, scratch, project.name, seen_at=project)
                    if way == "bind"
                    else Copies(self._snapshot, scratch, project.name, adjust=self._relocation.files)
                )
            return self._workspaces[way]

    def run(self, job: Job, watch: Watch) -> Ended:
        way = self._way
        workspace = self._workspace(way)
        edges = [b"", b""]
        feed = watch.feed

        def peek(chunk: bytes) -> None:
            edges[:] = (edges[0] + chunk[:1000])[:1000], (edges[1] + chunk[-20_000:])[-20_000:]
            feed(chunk)

        watch.feed = peek
        with (
            builders.provide(job.plan, self.site, self._venue.notify) as provision,
            workspace.view(job.plan, provision) as view,
        ):
            write_outside(job.plan)
            collector = Collector(job.collect, view)
            status = self._start(job, provision, view, watch, relocate=way == "copy")
            collected = collector.collect()
        if status == 1 and view.mounts and edges[0].startswith(b"bwrap: "):
            reason = edges[0].decode(errors="replace").strip().rpartition(": ")[2]
            if edges[0].startswith(b"bwrap: execvp"):
                raise self._cannot_start(job.command[0], reason)
            raise ResetError(f"{edges[0].decode(errors='replace').strip()}. Try WHYBREAK_WORKSPACE=copy.")
        if status and any(word in edges[1] for word in _CANNOT_RENAME) and (freer := self._freer_way(way)):
            self._way = freer
            self._venue.notify(Notice(f"The command renames what a mount forbids. Running it {WAYS[freer]}."))
            return Ended(status, void=True)
        if way == "copy" and job.plan.files:
            self._check_modules(collected.get(probe.LOG, b""))
        self._check_original(way)
        return Ended(status, collected)

    def _cannot_start(self, program: str, reason: str) -> SetupError:
        return cannot_start(program, reason, shutil.which(program))

    def _freer_way(self, way: str) -> str | None:
        """An overlay cannot rename a folder. No mount lets a file be renamed in from the temporary folder."""
        if way == "overlay":
            return None if self._snapshot.live else "bind"
        would_work = self._venue.scratch.stat().st_dev == self._venue.project.stat().st_dev
        return "copy" if way == "bind" and would_work and self.site.trusted else None

    def _start(self, job: Job, provision: builders.Provision, view: View, watch: Watch, relocate: bool) -> int | None:
        root = view.written if relocate else self._venue.project
        folder = root / self._venue.folder
        places = Places(project=str(root), temporary=str(view.temporary), home=str(Path.home()))
        base = {**self.inherited, **dict.fromkeys(system.TEMPORARY_NAMES, str(view.temporary)), "PWD": str(folder)}
        environment = environment_of(base, job.plan, provision, places)
        argv = [places.fill(argument) for argument in provision.command(job.command)]
        if relocate:
            self._relocation.link_neighbours(root)
            if roots := self._relocation.editable_roots(
                str(self._venue.project / self._venue.folder / argv[0]) if os.path.dirname(argv[0]) else argv[0],
                environment,
            ):
                environment["PYTHONPATH"] = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), *roots]))
            ours = {"PWD", *system.TEMPORARY_NAMES}
            environment = {n: v if n in ours else self._relocation.text(v, root) for n, v in environment.items()}
            argv = [self._relocation.text(argument, root) for argument in argv]
        if not view.mounts:
            found = shutil.which(
                folder / argv[0] if os.path.dirname(argv[0]) else argv[0], path=environment.get("PATH")
            )
            return run_process(argv, environment, folder, watch, job.stdin, executable=found and str(found))
        # The loader's variables are meant for the command, and would act on bubblewrap too.
        loader = [
            word for n in list(environment) if n.startswith("LD_") for word in ("--setenv", n, environment.pop(n))
        ]
        wrapper = [
            str(bubblewrap()),
            *WHOLE_MACHINE,
            *view.mounts,
            *loader,
            "--die-with-parent",
            "--chdir",
            str(folder),
        ]
        return run_process([*wrapper, "--", *argv], environment, self._venue.scratch, watch, job.stdin)

    def look_back(self) -> None:
        if "copy" not in self._workspaces or self._runs <= WATCHED_RUNS:
            return
        outputs = self._venue.options.outputs.values()
        ours = tuple(os.path.splitext(os.path.realpath(output))[0] for output in outputs if output)
        if edited := [name for name in self._snapshot.edited() if not str(self._venue.project / name).startswith(ours)]:
            advice = "If that was not you, a trial reached past its copy, and its write was not undone."
            self._venue.notify(Notice(f"{listed(edited)} changed in the project during the search. {advice}"))

    def _check_modules(self, probed: bytes) -> None:
        if module := min(filter(self._relocation.is_original, probe.read_log(probed).files), default=None):
            raise ResetError(
                f"A trial loaded {module} from the project itself, and not from its copy, so it would miss the files "
                "that are varied. Use a virtual environment inside the project, or install bubblewrap."
            )

    def _check_original(self, way: str) -> None:
        self._runs += 1
        if way == "copy" and self._runs <= WATCHED_RUNS and (edited := self._snapshot.edited()):
            raise ResetError(
                f"{edited[0]} changed in the project itself during a trial, so the command seems to reach past "
                f"its copy. Remove the path {self._venue.project} from it, install bubblewrap, or use --in-place."
            )
        if way == "overlay" and self._snapshot.live and (edited := self._snapshot.edited()):
            raise ResetError(f"{edited[0]} was edited, and the project is too big to keep a copy of. Search again.")
