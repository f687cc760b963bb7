"""The owner of all that a search makes in a cluster, which goes by itself once we stop renewing it.

It is a Job that runs no pod and has a deadline, which we keep moving. When the deadline passes, the Job fails, its
time to live of 0 deletes it, and the garbage collector deletes all that it owns.
"""

import json
import secrets
import threading
import time
from contextlib import suppress
from typing import Self

from whybreak.errors import SetupError
from whybreak.runners.kubernetes.cluster import Cluster, Resource

SECONDS = 45
"""How long things outlive a search that was killed."""
LABEL = "whybreak/search"


def job_manifest(metadata: Resource, deadline: float, pod: Resource, **more: object) -> Resource:
    template = {
        "metadata": {"labels": metadata["labels"]},
        "spec": {
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "terminationGracePeriodSeconds": 1,
            **pod,
        },
    }
    limits = {"activeDeadlineSeconds": int(deadline), "ttlSecondsAfterFinished": 0, "backoffLimit": 0}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": metadata,
        "spec": {**limits, **more, "template": template},
    }


class Lease:
    def __init__(self, cluster: Cluster, image: str) -> None:
        self._cluster, self._image = cluster, image
        search = secrets.token_hex(4)
        self._labels = {LABEL: search, "app.kubernetes.io/managed-by": "whybreak"}
        self.selector = f"{LABEL}={search}"
        self._lock, self._over = threading.Lock(), threading.Event()
        self._name, self._uid, self.namespace = "", "", ""
        self._began = self._renewed = 0.0

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        with self._lock, suppress(SetupError):  # it runs out anyway
            if self._name:
                self._cluster.delete(f"job/{self._name}")

    def metadata(self) -> Resource:
        """For something new that the lease owns. A lease that ran out, while this machine slept, is taken anew."""
        with self._lock:
            if time.time() - self._renewed > SECONDS * 0.9:
                self._take()
            owner = {"apiVersion": "batch/v1", "kind": "Job", "name": self._name, "uid": self._uid}
        return {"name": f"{owner['name']}-{secrets.token_hex(4)}", "labels": self._labels, "ownerReferences": [owner]}

    def _take(self) -> None:
        self._name, began = f"whybreak-{secrets.token_hex(4)}", time.time()
        pod = {"containers": [{"name": "never-started", "image": self._image}]}
        made = self._cluster.create(
            job_manifest({"name": self._name, "labels": self._labels}, SECONDS, pod, parallelism=0)
        )
        self._uid, self.namespace = made["metadata"]["uid"], made["metadata"]["namespace"]
        self._began = self._renewed = began

    def renew(self) -> None:
        with self._lock:
            now = time.time()
            change = {"spec": {"activeDeadlineSeconds": int(now - self._began) + SECONDS}}
            if self._uid and not self._over.is_set():
                try:
                    self._cluster.ask("patch", "job", self._name, "--type=merge", f"--patch={json.dumps(change)}")
                except SetupError as error:
                    if "NotFound" in str(error):
                        self._renewed = 0
                    raise
                self._renewed = now

    def _keep(self) -> None:
        while not self._over.wait(SECONDS / 4):
            with suppress(SetupError):
                self.renew()
