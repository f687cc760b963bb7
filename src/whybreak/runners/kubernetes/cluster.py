"""Ask a cluster, through kubectl."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whybreak.errors import SetupError
from whybreak.model.events import Event, Notice
from whybreak.model.plan import Locale, Plan
from whybreak.runners.container.conversation import ask_client
from whybreak.runners.container.script import SHELL
from whybreak.runners.container.survey import NO_SHELL
from whybreak.runners.runner import Ended, Watch

Resource = dict[str, Any]
PAUSE = 2.0
"""Seconds before a lost run is made again."""
_REFUSED = re.compile(r"\(Forbidden\)|is forbidden: User|\(Unauthorized\)|is invalid|\(RequestEntityTooLarge\)")
_NO_BUILDS = "Packages and runtimes cannot be varied in Kubernetes. Use --docker-image for those."


class Lost(SetupError):
    """The cluster let us down in a way that may pass. In a trial, the run is made again and never judged."""

    def as_void(self, watch: Watch, notify: Callable[[Event], None]) -> Ended:
        if watch.cancelled:
            return Ended(None)
        notify(Notice(f"A run was lost, and is not judged. {self}"))
        watch.feed(f"\n{self}\n".encode())
        time.sleep(PAUSE)
        return Ended(None, void=True)


def failure_of(said: str) -> SetupError:
    """From kubectl's own words."""
    lines = [line for line in said.splitlines() if line and not re.match(r"[EIW]\d{4} ", line)] or ["no message"]
    message = "Kubernetes failed: " + re.sub(r"(?<![.?])$", ".", " ".join(lines[-3:]))
    if NO_SHELL.search(said):
        return SetupError(f"{message} Trials need an image that has sh.")
    return SetupError(message) if _REFUSED.search(said) and "exceeded quota" not in said else Lost(message)


class Cluster:
    def __init__(self, context: str | None, namespace: str | None) -> None:
        """The context and the namespace are fixed now, so that the user may switch to others while we search."""
        chosen = [f"--context={context}"] if context else []
        shown = "--output=jsonpath={.contexts[0].name}{'\\n'}{.contexts[0].context.namespace}"
        found = ask_client(["kubectl", *chosen, "config", "view", "--minify", shown])
        current, _, usual = found.stdout.decode(errors="replace").partition("\n")
        self.context = context or current
        namespace = namespace or usual or ("default" if current else "")
        self.kubectl = [
            "kubectl",
            *(f"--{n}={v}" for n, v in (("context", self.context), ("namespace", namespace)) if v),
        ]

    def ask(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # Inside a pod, kubectl forgets its service account if it is given --request-timeout.
        done = ask_client([*self.kubectl, *arguments], stdin, seconds=60)
        if done.returncode:
            raise failure_of(done.stderr.decode(errors="replace"))
        return done.stdout

    def get(self, kind: str, name: str) -> Resource | None:
        found = self.ask("get", kind, "--ignore-not-found", "--output=json", "--", name)
        return json.loads(found) if found else None

    def create(self, *resources: Resource) -> Resource:
        manifest = resources[0] if len(resources) == 1 else {"apiVersion": "v1", "kind": "List", "items": resources}
        made = self.ask(
            "create", "--validate=false", "--output=json", "--filename=-", stdin=json.dumps(manifest).encode()
        )
        first: Resource = json.JSONDecoder().raw_decode(made.decode())[0]
        return first

    def delete(self, *names: str) -> None:
        self.ask("delete", "--ignore-not-found", "--wait=false", *names)

    def shell_in(self, pod: str, container: str) -> list[str]:
        return [*self.kubectl, "exec", "--stdin", f"--container={container}", pod, "--", *SHELL]


def status_of(pod: Resource, container: str) -> Resource:
    statuses = (*pod["status"].get("containerStatuses", ()), *pod["status"].get("initContainerStatuses", ()))
    return next((status for status in statuses if status["name"] == container), {})


def trouble_of(pod: Resource | None, container: str) -> str | None:
    """Why a container that has started can no longer be trusted with a run."""
    if pod is None:
        return "is gone"
    status = pod["status"]
    ended = status_of(pod, container).get("state", {}).get("terminated")
    disruptions = [c for c in status.get("conditions", ()) if (c["type"], c["status"]) == ("DisruptionTarget", "True")]
    if disruptions or ended or status.get("phase") in ("Failed", "Succeeded"):
        why = next(iter(disruptions), None) or ended or status
        return f"has ended ({reason_in(why)})"
    return "is being deleted" if pod["metadata"].get("deletionTimestamp") else None


def reason_in(record: Resource) -> str:
    return ": ".join(filter(None, [record.get("reason"), record.get("message")])) or "no reason is given"


def refuse_builds(plan: Plan) -> None:
    if not all(isinstance(need, Locale) for need in plan.needs):
        raise SetupError(_NO_BUILDS)


@dataclass(frozen=True)
class ClusterSite:
    """Our cache is not in the cluster, so nothing can be built for it."""

    key: str
    is_host = False
    trusted = True

    def execute(
        self,
        argv: Sequence[str],
        *,
        variables: Mapping[str, str],
        folder: Path,
        writable: Sequence[Path] = (),
        readable: Sequence[Path] = (),
    ) -> "subprocess.CompletedProcess[bytes]":
        raise SetupError(_NO_BUILDS)


def site_of(identity: str) -> ClusterSite:
    return ClusterSite("kubernetes-" + re.sub(r"\W", "", identity)[-32:])
