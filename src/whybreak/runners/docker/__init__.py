"""Run each trial in a fresh Docker container, with a copy of the project mounted at the project's own path."""

import os
import stat
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from whybreak import builders
from whybreak.model.events import Notice
from whybreak.runners.container.script import Script, changes_of
from whybreak.runners.container.survey import Layout, inside
from whybreak.runners.docker.image import Image, mount
from whybreak.runners.runner import Ended, Entrance, Job, Runner, Venue, Watch
from whybreak.trial.workspace.copies import Copies
from whybreak.trial.workspace.snapshot import Snapshot


@contextmanager
def open_runner(venue: Venue) -> Iterator[Runner]:
    yield DockerRunner(venue)


class DockerRunner:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self.site = self._image = Image(venue)
        self.inherited: Mapping[str, str] = self._image.survey.variables
        self._lock = threading.Lock()
        self._copies: Copies | None = None
        self._own_files = self._image.chosen_folder
        junit = (venue.project / venue.folder / venue.options.junit).resolve() if venue.options.junit else None
        shared = junit and self._image.has_volumes and (self._own_files or not junit.is_relative_to(venue.project))
        self.one_at_a_time = "the --junit file may lie in a volume that they share" if shared else None
        if self._image.entrypoint:
            passed = f"The command is passed to the image's entrypoint, {' '.join(self._image.entrypoint)}."
            venue.notify(Notice(f"{passed} --docker-run-arg=--entrypoint= runs it directly."))

    @property
    def where(self) -> str:
        files = f"its own {self._image.survey.folder}" if self._own_files else "a copy of the project"
        manner = ", through its entrypoint" * bool(self._image.entrypoint) + ", as a sandbox" * (
            not self._image.trusted
        )
        return f"{self._image.title}, in {files}{manner}"

    @property
    def entrance(self) -> Entrance:
        venue, options = self._venue, self._venue.options
        project = [mount(venue.project, inside(venue.project)), f"--workdir={inside(venue.project / venue.folder)}"]
        ours = [*([] if self._own_files else project), *(["--entrypoint="] if self._image.entrypoint else [])]
        client = ["docker", "run", "--rm", *options.docker_run_args, *ours, str(options.docker_image)]
        return Entrance(client, self._image.entrypoint)

    def run(self, job: Job, watch: Watch) -> Ended:
        with self._prepared(job) as (script, launch, mounts):
            script.run(launch, job.stdin)
            heard = self._image.run(script, mounts, watch)
        if heard.stopped:
            return Ended(None, heard.collected)
        if not heard.whole:
            lost = f"A container was ended from outside, so its run is not judged. {heard.remarks}"
            self._venue.notify(Notice(lost.strip()))
        return Ended(heard.status, heard.collected, void=not heard.whole)

    def converse(self, job: Job) -> int:
        """Run a job on a terminal of the container's, which Docker relays to ours."""
        with self._prepared(job) as (script, launch, mounts):
            script.run_on_terminal(launch)
            return self._image.run_on_terminal(script, mounts)

    @contextmanager
    def _prepared(self, job: Job) -> Iterator[tuple[Script, str, list[str]]]:
        """A script that lacks only its run, the lines that launch the command, and the container's mounts."""
        venue, image, survey = self._venue, self._image, self._image.survey
        self._own_files |= survey.has_own_files_for(job.command, venue.source / venue.folder)
        folder = survey.folder if self._own_files else inside(venue.project / venue.folder)
        layout = Layout(survey, folder, venue.folder)
        layout.script.begin(folder)
        with builders.provide(job.plan, image, venue.notify) as provision, ExitStack() as stack:
            shown, files = {inside(built): built for built in provision.folders}, job.plan.files
            if self._own_files:
                shown |= {layout.path(name): built for name, built in provision.grafts.items()}
            mounts = [mount(built, path, writable=False) for path, built in shown.items()]
            if not self._own_files:
                mounts.append(stack.enter_context(self._project(job, provision, layout.script)))
                files = {name: data for name, data in files.items() if os.path.isabs(name)}
            mounts += stack.enter_context(self._single_files(files, layout))
            layout.collect(job.collect)
            changes = changes_of(self.inherited, job.plan, provision, layout.places)
            yield layout.script, layout.launch([*image.entrypoint, *provision.command(job.command)], changes), mounts

    @contextmanager
    def _project(self, job: Job, provision: builders.Provision, script: Script) -> Iterator[str]:
        """The mount of this run's copy. If the container's user is not ours, each must let the other write there."""
        venue, shut_out = self._venue, self._image.is_shut_out
        with self._lock:
            if self._copies is None:
                adjust = _open_up if shut_out else None
                self._copies = Copies(
                    Snapshot(venue), venue.scratch, venue.project.name, adjust=adjust, adjust_grafts=adjust
                )
        with self._copies.view(job.plan, provision) as view:
            if shut_out:
                placed = [Path(name) for name in (*job.plan.files, *provision.grafts) if not os.path.isabs(name)]
                _open_up(view.written, {".", *(str(step) for path in placed for step in (path, *path.parents))})
            if self._image.is_foreign:
                mine = f'find {quote(inside(venue.project))} -xdev -user "$(id -u)" -type d'
                script.later(f"{mine} ! -perm -777 -exec chmod 777 {{}} \\;")
            yield mount(view.written, inside(venue.project))

    @contextmanager
    def _single_files(self, files: Mapping[str, bytes | None], layout: Layout) -> Iterator[list[str]]:
        """Mounts that put files over the image's own, even where its user cannot write."""
        mounts = []
        with TemporaryDirectory(dir=self._venue.scratch) as folder:
            for index, (name, data) in enumerate(files.items()):
                if data is None:
                    layout.script.write(layout.path(name), None)
                else:
                    (path := Path(folder, str(index))).write_bytes(data)
                    path.chmod(0o666)
                    mounts.append(mount(path, layout.path(name)))
            yield mounts


def _open_up(copy: Path, names: Collection[str]) -> None:
    """Give everyone the owner's rights. Only we can enter the scratch folder above."""
    for path in (copy / name for name in names):
        if os.path.lexists(path) and not stat.S_ISLNK(mode := path.lstat().st_mode):
            wanted = (mode >> 6 & 0o7) * 0o111
            if stat.S_IMODE(mode) != wanted:
                path.chmod(wanted)
