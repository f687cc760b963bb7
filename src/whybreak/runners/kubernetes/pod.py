"""Run trials in a pod that exists, and leave it as it was."""

import time
from collections.abc import Mapping

from whybreak.builders import Provision
from whybreak.errors import ResetError, SetupError
from whybreak.runners.container.conversation import ask_container, converse
from whybreak.runners.container.script import Script, changes_of
from whybreak.runners.container.survey import Layout, Survey, survey_script
from whybreak.runners.kubernetes.cluster import (
    PAUSE,
    Cluster,
    Lost,
    failure_of,
    refuse_builds,
    site_of,
    status_of,
    trouble_of,
)
from whybreak.runners.runner import Ended, Entrance, Job, Venue, Watch

CHECK_EVERY = 3.0
"""A failing run has the pod's health checked, if that was last done more than these seconds ago."""


class PodRunner:
    one_at_a_time = "they share one pod"

    def __init__(self, venue: Venue, cluster: Cluster) -> None:
        self._venue, self._cluster = venue, cluster
        self._name = str(venue.options.kube_pod).removeprefix("pod/").removeprefix("pods/")
        pod = cluster.get("pod", self._name)
        if pod is None:
            raise SetupError(f"The pod {self._name} was not found. Check --kube-namespace and --kube-context.")
        names = [
            container["name"] for container in (*pod["spec"]["containers"], *pod["spec"].get("initContainers", ()))
        ]
        usual = pod["metadata"].get("annotations", {}).get("kubectl.kubernetes.io/default-container", names[0])
        self._container = venue.options.kube_container or usual
        if self._container not in names:
            raise SetupError(f"The pod {self._name} has no container {self._container}. It has {', '.join(names)}.")
        self.where = f"the pod {pod['metadata']['namespace']}/{self._name}, container {self._container}"
        status = status_of(pod, self._container)
        if (trouble := trouble_of(pod, self._container)) or "running" not in status.get("state", {}):
            raise SetupError(f"The pod {self._name} {trouble or 'is not running'}.")
        self._identity, self._checked = status["containerID"], time.monotonic()
        self.site = site_of(self._identity)
        self.entrance = Entrance([*cluster.kubectl, "exec", f"--container={self._container}", self._name, "--"])
        self._shell = cluster.shell_in(self._name, self._container)

        heard, output = ask_container(self._shell, survey_script(), 60)
        heard.check(self.where)
        if not heard.whole:
            raise failure_of(heard.remarks)
        self._survey = Survey.read(output, fresh=False)
        self.inherited: Mapping[str, str] = self._survey.variables

    def run(self, job: Job, watch: Watch) -> Ended:
        refuse_builds(job.plan)
        layout = Layout(self._survey, self._survey.folder, self._venue.folder)
        script = layout.script
        script.begin(layout.folder)
        for path, data in layout.files(job.plan).items():
            script.lend(path, data)
        layout.collect(job.collect)
        usable = self.inherited.get("TMPDIR", "/tmp").rstrip("/") == self._survey.temporary
        changes = changes_of(self.inherited, job.plan, Provision(), layout.places)
        script.run(
            layout.launch(job.command, {**({"TMPDIR": script.temporary} if usable else {}), **changes}), job.stdin
        )
        heard = converse(self._shell, script, watch)
        heard.check(self.where)
        try:
            if not heard.whole:
                self._clean_up(script)
                raise failure_of(heard.remarks)
            killed = heard.stopped or (heard.status or 0) > 128
            if not watch.cancelled and (killed or (heard.status and time.monotonic() - self._checked > CHECK_EVERY)):
                self._check_pod()
        except Lost as lost:
            return lost.as_void(watch, self._venue.notify)
        return Ended(None if heard.stopped else heard.status, heard.collected)

    def _check_pod(self) -> None:
        """A pod that is going away fails commands for reasons of its own, and a restarted one is another pod."""
        pod = self._cluster.get("pod", self._name)
        trouble = trouble_of(pod, self._container)
        if pod and not trouble and status_of(pod, self._container).get("containerID") != self._identity:
            trouble = "was restarted"
        if trouble:
            raise SetupError(f"The pod {self._name} {trouble}, so the search cannot go on.")
        self._checked = time.monotonic()

    def _clean_up(self, script: Script) -> None:
        """The script does this by itself when it notices that we are gone, which can take long."""
        for _ in range(4):
            heard, _output = ask_container(self._shell, script.cleaner(), 20)
            if heard.whole:
                return
            if not isinstance(failure := failure_of(heard.remarks), Lost):
                raise failure
            time.sleep(PAUSE)
            try:
                self._check_pod()
            except Lost:
                continue
        raise ResetError(f"{failure} A trial may still be running in the pod {self._name}.")
