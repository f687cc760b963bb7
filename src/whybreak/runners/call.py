"""A Python callable in place of a command."""

import os
import traceback
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from subprocess import CompletedProcess

from whybreak import builders
from whybreak.runners.environment import Places, environment_of
from whybreak.runners.files import Collector, write_outside
from whybreak.runners.host import Host
from whybreak.runners.runner import Ended, Job, Runner, Venue, Watch
from whybreak.trial.workspace.copies import Copies
from whybreak.trial.workspace.snapshot import Snapshot
from whybreak.trial.workspace.view import View


class Environment(dict[str, str]):
    """What a callable is given: one trial's variables, and the folder that holds its files."""

    def __init__(self, variables: Mapping[str, str], folder: Callable[[], Path]) -> None:
        super().__init__(variables)
        self._folder = folder

    @cached_property
    def cwd(self) -> Path:
        """The working folder, in a copy of the project that has this trial's config files and packages."""
        return self._folder()


Check = Callable[[Environment], object]
"""Passes by returning None, True or 0. Fails by raising, or by returning False or an exit status."""


@contextmanager
def open_runner(venue: Venue, check: Check) -> Iterator[Runner]:
    yield CallRunner(venue, check)


class CallRunner:
    where = "this process"
    one_at_a_time = entrance = None

    def __init__(self, venue: Venue, check: Check) -> None:
        self._venue, self._check = venue, check
        self.site = Host()
        self.inherited: Mapping[str, str] = dict(os.environ)

    @cached_property
    def _copies(self) -> Copies:
        return Copies(Snapshot(self._venue), self._venue.scratch, self._venue.project.name)

    def run(self, job: Job, watch: Watch) -> Ended:
        venue = self._venue
        with builders.provide(job.plan, self.site, venue.notify) as provision, ExitStack() as stack:
            collectors = [Collector(job.collect, View(venue.project, venue.scratch))]

            def folder() -> Path:
                view = stack.enter_context(self._copies.view(job.plan, provision))
                collectors.append(Collector(job.collect, view))
                return view.written / venue.folder

            places = Places(project=str(venue.project), temporary=str(venue.scratch), home=str(Path.home()))
            write_outside(job.plan)
            watch.start()
            status, output = self._call(
                Environment(environment_of(self.inherited, job.plan, provision, places), folder)
            )
            watch.stop()
            watch.feed(output)
            return Ended(status, collectors[-1].collect())

    def _call(self, environment: Environment) -> tuple[int, bytes]:
        try:
            result = self._check(environment)
            if isinstance(result, Coroutine):
                import asyncio

                with ThreadPoolExecutor(1) as pool:  # the caller's own thread may have a loop running
                    result = pool.submit(asyncio.run, result).result()
        except SystemExit as leaving:
            result = leaving.code
        except Exception:
            return 1, traceback.format_exc().encode(errors="replace")
        if isinstance(result, CompletedProcess):
            streams = (stream or b"" for stream in (result.stdout, result.stderr))
            return result.returncode, b"".join(map(os.fsencode, streams))
        if isinstance(result, int) and not isinstance(result, bool):
            return result, b""
        return (
            (1, result.encode(errors="replace")) if isinstance(result, str) and result else (int(result is False), b"")
        )
