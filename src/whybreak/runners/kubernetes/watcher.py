"""Follow all of a search's pods with one kubectl, however many trials are waiting for theirs."""

import json
import subprocess
import threading
from typing import Self

from whybreak.errors import SetupError
from whybreak.runners.container.conversation import start_client
from whybreak.runners.kubernetes.cluster import Cluster, Lost, Resource, failure_of

FAREWELL = 10.0
"""Seconds that we wait, at the end, for the last pods to go."""


class PodWatcher:
    def __init__(self, cluster: Cluster, selector: str) -> None:
        lines = "--output=jsonpath={@}{'\\n'}"
        self._argv = [
            *cluster.kubectl,
            "get",
            "pods",
            f"--selector={selector}",
            "--watch",
            "--output-watch-events",
            lines,
        ]
        self._pods: dict[str, Resource] = {}
        self._changed, self._over = threading.Condition(), threading.Event()
        self._refusal: SetupError | None = None

    def __enter__(self) -> Self:
        self._client = start_client(self._argv)
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            with self._changed:
                self._changed.wait_for(lambda: not self._pods, FAREWELL)
        finally:
            with self._changed:
                self._over.set()
                self._client.kill()
            self._thread.join(1)

    def of(self, job: str, unlike: Resource | None = None, seconds: float = 0) -> Resource | None:
        """A Job's pod as last seen. Waits a while for it to be other than `unlike`."""
        with self._changed:
            self._changed.wait_for(lambda: self._pods.get(job) is not unlike, seconds)
            if self._refusal:
                raise self._refusal
            return self._pods.get(job)

    def _follow(self) -> None:
        """Servers end watches after a while, and connections drop. Each new watch begins with all that exists."""
        while True:
            with self._client as client:
                said = self._read(client)
            if not isinstance(failure := failure_of(said), Lost):
                self._refusal = failure
            self._over.wait(1)
            with self._changed:
                self._pods.clear()
                self._changed.notify_all()
                if self._over.is_set() or self._refusal:
                    return
                self._client = start_client(self._argv)

    def _read(self, client: "subprocess.Popen[bytes]") -> str:
        assert client.stdout and client.stderr
        for line in client.stdout:
            event = json.loads(line) if line.endswith(b"}\n") else {}
            if event.get("type") in ("ADDED", "MODIFIED", "DELETED"):
                job = event["object"]["metadata"]["labels"].get("job-name", "")
                with self._changed:
                    self._pods[job] = event["object"]
                    if event["type"] == "DELETED":
                        del self._pods[job]
                    self._changed.notify_all()
        return client.stderr.read().decode(errors="replace")
