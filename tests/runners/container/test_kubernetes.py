import base64
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.project import causes
from tests.runners.container.places import APP, eventually, pasted, running, wrap
from whybreak.errors import InputError, SetupError
from whybreak.model.plan import Runtime

BUSYBOX = "localhost/busybox:1"
QUICK = ["--verify", "1", "--no-narrow"]
MANUAL = Path(__file__).parents[3] / "docs/kubernetes.md"


@pytest.fixture
def only_role(namespace, tmp_path, monkeypatch):
    """From now on, whybreak's kubectl is a service account that has one of the manual's Roles and no more."""

    def become(role):
        namespace.kubectl("create", "--filename=-", input=re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.S)[1])
        namespace.kubectl("create", "serviceaccount", "search")
        namespace.kubectl("create", "rolebinding", role, f"--role={role}", f"--serviceaccount={namespace.name}:search")
        config = json.loads(namespace.kubectl("config", "view", "--flatten", "--minify", "--output=json"))
        config["users"][0]["user"] = {"token": namespace.kubectl("create", "token", "search").strip()}
        config["contexts"][0]["context"]["namespace"] = namespace.name
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        return wrap("kubectl", tmp_path / "bin", monkeypatch, f"--kubeconfig={tmp_path}/kubeconfig")

    return become


def traces(namespace, pod):
    """The pod's living processes, and its files. A pipeline would catch its own members as they start."""
    script = "ps -o stat,args; find /tmp /dev/shm /app /root 2>/dev/null; true"
    lines = namespace.kubectl("exec", pod, "--", "sh", "-c", script).splitlines()
    return sorted(re.sub(r"^[^/]\S* +", "", line) for line in lines if line[0] != "Z" and "ps -o" not in line)


def cut_connections():
    """End the `kubectl exec` clients of this process's runs."""
    for child in psutil.Process().children():
        if child.status() != psutil.STATUS_ZOMBIE and "--stdin" in child.cmdline():
            child.kill()


def test_a_search_in_a_pod_needs_only_its_role_and_puts_no_value_in_a_request(project, namespace, only_role):
    pod = namespace.start_pod(APP)
    before, calls = traces(namespace, pod), only_role("whybreak-pod")
    setups = project.setups(
        {"IN_IMAGE": "yes", "KEY": "first-line\nsecond-line"}, {"KEY": "first-line\nsecond-line"}, 2
    )
    check = '[ -f serve.sh ] && [ "$(echo "$KEY" | wc -l)" = 2 ] && [ "${IN_IMAGE+set}" ]'
    report = project.bisect(*setups, *QUICK, "--kube-pod", pod, "--parallel", "4", "--", "sh", "-s", input=check)
    assert causes(report) == [["IN_IMAGE"]]
    assert report["where"] == f"the pod {namespace.name}/web, container web"
    assert "one at a time" in report["stderr"]
    assert "exec --stdin" in calls.read_text()
    assert not any(value in calls.read_text() for value in ("second-line", "bad0"))
    assert traces(namespace, pod) == before

    refused = project.bisect(*setups, "--kube-image", BUSYBOX, "--", "true")
    assert (refused["exit"], refused["runs"]["total"]) == (5, 0)
    assert "forbidden" in refused["message"]


def test_nothing_is_left_in_a_pod_however_a_run_ends(project, namespace):
    pod = namespace.start_pod()
    namespace.kubectl("exec", pod, "--", "sh", "-c", "echo old >/tmp/junit.xml")
    before = traces(namespace, pod)
    detach = "mktemp; cat /root/new/config >/tmp/junit.xml; setsid env -i /bin/sleep 888 & "
    given = {"files": {"/root/new/config": b"\0candidate\n"}, "collect": ["/tmp/junit.xml"]}
    with running(project, kube_pod=pod, kube_namespace=namespace.name) as run, ThreadPoolExecutor() as pool:
        assert run("sleep 777; echo never", seconds=0.3).ended.status is None
        assert "sleep]" not in namespace.kubectl("exec", pod, "--", "ps")

        assert run(detach + "exit 3", **given).ended.collected == {"/tmp/junit.xml": b"\0candidate\n"}
        assert traces(namespace, pod) == before

        assert run(detach + "trap '' INT TERM; sleep 777", seconds=0.3, **given).ended.status is None
        assert traces(namespace, pod) == before

        lost = pool.submit(run, detach + "sleep 777", **given)
        namespace.busy_pod()
        cut_connections()
        assert lost.result().ended.void
        assert traces(namespace, pod) == before

        with pytest.raises(SetupError, match="never replace a pod's files"):
            run("true", files={"/tmp/junit.xml": b"mine"})
        with pytest.raises(SetupError, match="cannot be varied in Kubernetes"):
            run("true", needs=(Runtime("python", "3.12"),))

    options = ["--kube-pod", pod, "--kube-namespace", namespace.name]
    with project.start("bisect", *project.setups(), *options, "--", "sleep", "777") as search:
        namespace.busy_pod()
        search.send_signal(signal.SIGINT)
        search.communicate()
    assert (search.returncode, traces(namespace, pod)) == (130, before)
    assert namespace.kubectl("exec", pod, "--", "cat", "/tmp/junit.xml") == "old\n"


def test_a_pod_that_is_missing_or_going_away_is_reported_and_never_judged(project, namespace):
    where = {"kube_pod": namespace.start_pod(), "kube_namespace": namespace.name}
    for wrong, message in (
        ({"kube_pod": "nope"}, "pod nope was not found"),
        ({"kube_container": "nope"}, "no container nope. It has web"),
        ({"kube_context": "nope"}, "context.*nope"),
    ):
        with pytest.raises(SetupError, match=message), running(project, **where | wrong):
            pass
    with running(project, **where) as run, ThreadPoolExecutor() as pool:
        result = pool.submit(run, "sleep 777")
        namespace.kubectl("delete", "pod", namespace.busy_pod(), "--grace-period=1", "--wait=false")
        with pytest.raises(SetupError, match="cannot go on"):
            result.result()


def test_a_search_with_jobs_needs_only_its_role_and_leaves_nothing(project, namespace, only_role):
    only_role("whybreak-jobs")
    project.write("good.json", '{"mode": "fine", "size": 1}')
    project.write("settings.json", '{"mode": "broken", "size": 2}')
    case = "<testsuite><testcase name='serves'>$(sh serve.sh >/dev/null || echo '<failure/>')</testcase></testsuite>"
    options = ["--kube-image", APP, "--parallel", "3", "--junit", "/tmp/junit.xml", *QUICK]
    setups = ["--good", "good.json", "--bad", "settings.json"]
    report = project.bisect(*setups, *options, "--", "sh", "-c", f'echo "{case}" >/tmp/junit.xml')
    assert causes(report) == [["/mode"]]
    assert report["where"].endswith(f"in the namespace {namespace.name}, in the image's own /app")
    assert "one at a time" not in report["stderr"]
    eventually(lambda: not namespace.items("jobs,pods,secrets"), 10)


@pytest.mark.parametrize("option", ["--kube-pod", "--kube-image"])
def test_the_line_to_reproduce_runs_in_the_cluster(project, namespace, option):
    where = [option, namespace.start_pod(APP) if option == "--kube-pod" else APP, "--kube-namespace", namespace.name]
    check = '[ -z "$MODE" ] || { echo "error: $MODE, $IN_IMAGE"; exit 1; }'
    report = project.bisect(*project.setups(bad={"MODE": "odd"}, noise=0), *QUICK, *where, "--", "sh", "-c", check)
    assert "error: odd, yes" in pasted(report)


def test_a_job_is_sent_the_project_without_ignored_files_and_waits_for_a_full_quota(project, namespace):
    project.write("sub/check.sh", "cat config; cat; find .. -type f | sort; echo report >junit.xml")
    project.write(".gitignore", "ignored\n")
    project.write("ignored", "stays here")
    project.commit()
    namespace.kubectl("create", "quota", "small", "--hard=pods=1")
    eventually(lambda: namespace.items("quota")[0]["status"].get("used"))
    where = {"kube_image": APP, "kube_namespace": namespace.name, "parallel": 2}
    with running(project, folder="sub", **where) as run, ThreadPoolExecutor() as pool:
        given = {"stdin": b"piped\n", "collect": ["sub/junit.xml"]}
        results = pool.map(lambda n: run(["sh", "check.sh"], files={"sub/config": b"%d\n" % n}, **given), range(2))
        for number, result in enumerate(results):
            assert result.text.split() == [str(number), "piped", "../.gitignore", "../sub/check.sh", "../sub/config"]
            assert result.ended.collected == {"sub/junit.xml": b"report\n"}


def test_a_job_keeps_values_in_a_secret_and_its_eviction_is_not_judged(project, namespace):
    with running(project, kube_image=BUSYBOX, kube_namespace=namespace.name) as run, ThreadPoolExecutor() as pool:
        result = pool.submit(run, "sleep 777", variables={"TOKEN": "not-for-all-eyes"})
        pod = namespace.busy_pod()
        assert "not-for-all-eyes" not in json.dumps(namespace.items("jobs,pods"))
        (secret,) = namespace.items("secrets")
        assert b"not-for-all-eyes" in base64.b64decode(secret["data"]["0"])
        eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}})
        address = f"/api/v1/namespaces/{namespace.name}/pods/{pod}/eviction"
        namespace.kubectl("create", f"--raw={address}", "--filename=-", input=eviction)
        assert result.result().ended.void
        stopped = run("sleep 777", seconds=0.2).ended
        assert (stopped.status, stopped.void) == (None, False)


def test_the_cluster_cleans_up_after_a_search_that_is_killed(project, namespace):
    short_lease = (
        "from whybreak.runners.kubernetes import lease; lease.SECONDS = 8; from whybreak.cli import main; main()"
    )
    options = ["--kube-image", BUSYBOX, "--kube-namespace", namespace.name]
    argv = [sys.executable, "-c", short_lease, "bisect", *project.setups(), *options, "--", "sleep", "777"]
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL) as search:
        try:
            namespace.busy_pod()
            lease, job = sorted(namespace.items("jobs"), key=lambda job: job["metadata"]["name"])
            assert job["spec"]["activeDeadlineSeconds"]
            assert job["metadata"]["ownerReferences"][0]["uid"] == lease["metadata"]["uid"]
            deadline = ["get", "job", lease["metadata"]["name"], "--output=jsonpath={.spec.activeDeadlineSeconds}"]
            eventually(lambda: int(namespace.kubectl(*deadline)) > 16)  # so it has outlived its first term
            clients = psutil.Process(search.pid).children()
        finally:
            search.kill()
    assert len(namespace.items("secrets")) == 1
    eventually(lambda: not namespace.items("jobs,pods,secrets"))
    eventually(lambda: all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in clients))


def test_an_image_or_a_pod_that_the_cluster_refuses_is_reported(project, namespace):
    options = [*project.setups(), "--any-failure", "--kube-namespace", namespace.name]
    report = project.bisect(*options, "--kube-image", "localhost/none:1", "--", "true")
    assert (report["exit"], report["runs"]["total"]) == (5, 0)
    assert re.search("ErrImagePull|ImagePullBackOff", report["message"])

    namespace.kubectl("label", "namespace", namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    report = project.bisect(*options, "--kube-image", BUSYBOX, "--", "true")
    assert report["exit"] == 5
    assert "violates PodSecurity" in report["message"]
    eventually(lambda: not namespace.items("jobs,pods,secrets"))


def test_a_cluster_is_refused_as_a_sandbox(project, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(InputError, match="no sandbox"), running(project, trusted=False, kube_image=BUSYBOX):
        pass
