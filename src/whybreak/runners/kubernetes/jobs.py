"""Run each trial as a Job of its own. The cluster schedules; we only ask.

A Job's pod waits, and the trial is started in it as in any pod. So its output comes straight to us, and is neither
kept nor cut short by the cluster's logs.
"""

import base64
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from shlex import quote

from whybreak.builders import Provision
from whybreak.errors import SetupError
from whybreak.model.events import Working
from whybreak.runners.container.conversation import Heard, converse
from whybreak.runners.container.script import Script, changes_of
from whybreak.runners.container.survey import Layout, Survey, inside, survey_script
from whybreak.runners.kubernetes.archive import Archive, is_repository
from whybreak.runners.kubernetes.cluster import (
    Cluster,
    Lost,
    Resource,
    failure_of,
    reason_in,
    refuse_builds,
    site_of,
    status_of,
    trouble_of,
)
from whybreak.runners.kubernetes.lease import Lease, job_manifest
from whybreak.runners.kubernetes.watcher import PodWatcher
from whybreak.runners.runner import Ended, Entrance, Job, Venue, Watch

START = 600.0
"""Seconds that a Job may take to start, beyond its wait for our other Jobs: time for a new node and a large image."""
LOOK_EVERY = 5.0
"""Seconds between looks at a Job that has no pod."""
VALUES = "/.whybreak-values"
_IN_A_COPY = ", in a copy of the project"
_STARTING = ("ContainerCreating", "PodInitializing")


class JobRunner:
    one_at_a_time = None

    def __init__(self, venue: Venue, cluster: Cluster, lease: Lease, pods: PodWatcher) -> None:
        self._venue, self._cluster, self._lease, self._pods = venue, cluster, lease, pods
        self._image, self._container = str(venue.options.kube_image), venue.options.kube_container or "trial"
        self._lock = threading.Lock()
        self._archive: Archive | None = None
        self._place = ""

        venue.notify(Working(f"Starting a Job of {self._image}"))
        chunks: list[bytes] = []
        watch = Watch(chunks.append, lambda: 60)
        with self._pod(watch, {}, {}) as pod:
            lease.renew()  # a missing right shows now, not in the middle of the search
            self._converse(pod, survey_script("wb_say started"), watch)
        self._survey = Survey.read(b"".join(chunks), fresh=True)
        self.inherited: Mapping[str, str] = self._survey.variables
        self.site = site_of(status_of(pod, self._container).get("imageID", ""))

    @property
    def where(self) -> str:
        return f"Kubernetes Jobs of {self._image}, in the namespace {self._lease.namespace}{self._place}"

    @property
    def entrance(self) -> Entrance | None:
        once = ["--rm", "--stdin", "--restart=Never", f"--image={self._image}", "--command", "--"]
        return None if self._place == _IN_A_COPY else Entrance([*self._cluster.kubectl, "run", "whybreak", *once])

    def run(self, job: Job, watch: Watch) -> Ended:
        refuse_builds(job.plan)
        venue, survey = self._venue, self._survey
        local, project = venue.source / venue.folder, inside(venue.project)
        named = survey.lacks_files_for(job.command, local)
        own_files = survey.has_own_files_for(job.command, local) or (survey.holds_code and not named)
        layout = Layout(survey, survey.folder if own_files else inside(venue.project / venue.folder), venue.folder)
        script, files = layout.script, layout.files(job.plan)
        mounted = {p: d for p, d in files.items() if d is not None and (own_files or not p.startswith(f"{project}/"))}
        if own_files:
            self._place = f", in the image's own {survey.folder}"
        else:
            if named or is_repository(venue.source):
                self._place = _IN_A_COPY
                script.unpack(self._packed().write_to, project)
            script.add(f"mkdir -p {quote(layout.folder)}")
        script.begin(layout.folder)
        for path, data in files.items():
            if path not in mounted:
                script.write(path, data)
        for name, executable in job.plan.executable.items():
            script.add(f"chmod a{'+' if executable else '-'}x {quote(layout.path(name))}")
        layout.collect(job.collect)
        launch = layout.launch(job.command, changes_of(self.inherited, job.plan, Provision(), layout.places))
        script.run(f". {VALUES}", job.stdin)
        volumes = {} if own_files else {"project": project}
        try:
            with self._pod(watch, {VALUES: os.fsencode(launch), **mounted}, volumes) as pod:
                heard = self._converse(pod, script, watch)
        except Lost as lost:
            return lost.as_void(watch, venue.notify)
        return Ended(None if heard.stopped else heard.status, heard.collected)

    def _packed(self) -> Archive:
        with self._lock:
            self._archive = self._archive or Archive(self._venue)
            return self._archive

    def _converse(self, pod: Resource, script: Script, watch: Watch) -> Heard:
        name, job = pod["metadata"]["name"], pod["metadata"]["labels"]["job-name"]
        heard = converse(self._cluster.shell_in(name, self._container), script, watch)
        if not watch.cancelled and (heard.status != 0 or heard.stopped or not heard.whole):
            plain = heard.whole and not heard.stopped and (heard.status or 0) <= 128
            now = (self._pods.of(job) if plain else None) or self._cluster.get("pod", name)
            if trouble := trouble_of(now, self._container):
                raise Lost(f"The pod {name} {trouble}.")
        heard.check(f"a Job of {self._image}")
        if not heard.whole:
            raise failure_of(heard.remarks)
        return heard

    @contextmanager
    def _pod(self, watch: Watch, files: Mapping[str, bytes], folders: Mapping[str, str]) -> Iterator[Resource]:
        """The running pod of a new Job. `files` come from a Secret, and `folders` are empty and writable."""
        metadata = self._lease.metadata()
        name = metadata["name"]
        patience = START + watch.limit() * (self._venue.options.parallel - 1)
        deadline = min(patience + watch.limit() + 60, 2**31 - 1)
        data = {str(index): base64.b64encode(content).decode() for index, content in enumerate(files.values())}
        mounts = [{"name": volume, "mountPath": path} for volume, path in folders.items()]
        mounts += ({"name": "files", "mountPath": p, "subPath": key} for key, p in zip(data, files, strict=True))
        volumes: list[Resource] = [{"name": volume, "emptyDir": {}} for volume in folders]
        volumes.append({"name": "files", "secret": {"secretName": name}})
        command = ["sh", "-c", f"trap exit TERM; sleep {deadline:.0f} & wait"]
        container = {"name": self._container, "image": self._image, "command": command, "volumeMounts": mounts}
        try:
            self._cluster.create(
                {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "immutable": True, "data": data},
                job_manifest(metadata, deadline, {"containers": [container], "volumes": volumes}),
            )
            yield self._running(name, watch, time.monotonic() + patience)
        finally:
            with suppress(SetupError):  # they go with the lease
                self._cluster.delete(f"job/{name}", f"secret/{name}")

    def _running(self, job: str, watch: Watch, until: float) -> Resource:
        pod, looked, waits_for = None, time.monotonic(), ""
        while not watch.cancelled and time.monotonic() < until:
            pod, reason = self._pods.of(job, pod, 0.1), waits_for
            if pod:
                state = status_of(pod, self._container).get("state", {})
                if trouble := trouble_of(pod, self._container):
                    raise failure_of(f"The pod of the Job {job} {trouble}")
                if "running" in state:
                    return pod
                if state.get("waiting", {}).get("reason", _STARTING[0]) not in _STARTING:
                    raise Lost(f"A Job of {self._image} cannot start: {reason_in(state['waiting']).rstrip('.')}.")
                unplaced = (c for c in pod["status"].get("conditions", ()) if c.get("reason") == "Unschedulable")
                reason = next(map(reason_in, unplaced), "")
            elif time.monotonic() - looked > LOOK_EVERY:
                reason, looked = self._why_no_pod(job), time.monotonic()
            if reason and reason != waits_for:
                self._venue.notify(Working(f"Waiting for the cluster. {reason}"))
            waits_for = reason
        raise Lost(f"The Job {job} did not start in time. {waits_for}")

    def _why_no_pod(self, job: str) -> str:
        """A full quota passes as other pods end. Any other refusal is for good."""
        if self._cluster.get("job", job) is None:
            raise Lost(f"The Job {job} is gone.")
        selector = f"--field-selector=involvedObject.name={job},reason=FailedCreate"
        events = json.loads(self._cluster.ask("get", "events", selector, "--output=json"))["items"]
        message: str = events[-1]["message"] if events else ""
        if "forbidden" in message and "exceeded quota" not in message:
            raise SetupError(f"The cluster refuses the pods of our Jobs. {message}")
        return message
