import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.project import WHYBREAK, causes
from tests.runners.container import images
from tests.runners.container.places import APP, eventually, pasted, running, wrap

pytestmark = pytest.mark.usefixtures("docker")
BUSYBOX = "local/busybox:1"
QUICK = ["--verify", "1", "--no-narrow"]
JUNIT = """
    mkdir -p reports
    grep -q broken settings.json && result='<failure message="broken"/>'
    echo "<testsuite><testcase classname='a' name='b'>$result</testcase></testsuite>" >reports/junit.xml
"""


@pytest.fixture
def label(tmp_path):
    return f"test={tmp_path}"


def containers(label):
    return subprocess.check_output(["docker", "ps", "-aq", f"--filter=label={label}"], text=True).split()


def busy_container(label):
    def find():
        tops = {c: subprocess.run(["docker", "top", c], capture_output=True, check=False) for c in containers(label)}
        return next((container for container, top in tops.items() if b"sleep 777" in top.stdout), None)

    return eventually(find)


def configs(project):
    project.write("good.json", '{"mode": "fine", "size": 1, "colour": "red"}')
    project.write("settings.json", '{"mode": "broken", "size": 2, "colour": "blue"}')
    return ["--good", "good.json", "--bad", "settings.json"]


def test_only_the_snapshots_variables_go_in_and_none_reaches_the_client(project, tmp_path, monkeypatch):
    calls = wrap("docker", tmp_path / "bin", monkeypatch)
    shared = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "KEY": "first-line\nsecond-line"}
    setups = project.setups({**shared, "IN_IMAGE": "yes"}, shared, noise=3)
    check = '[ -z "$ON_HOST" ] && [ "$KEY" = "$(printf "first%sline\\nsecond%sline" - -)" ] && [ "${IN_IMAGE+set}" ]'
    report = project.bisect(*setups, *QUICK, "--docker-image", APP, "--", "sh", "-c", check, env={"ON_HOST": "1"})
    assert causes(report) == [["IN_IMAGE"]]
    assert report["where"] == f"the Docker image {APP}, in a copy of the project"
    assert "run --log-driver=none" in calls.read_text()
    assert not any(value in calls.read_text() for value in ("none.sock", "second-line", "bad0"))


def test_candidate_configs_and_junit_work_side_by_side_for_a_user_that_is_not_ours(project):
    setups = configs(project)
    project.write("test.sh", JUNIT)
    (project.path / "settings.json").chmod(0o600)
    before = project.contents()
    options = ["--docker-image", APP, "--parallel", "3", "--junit", "reports/junit.xml"]
    assert causes(project.bisect(*setups, *QUICK, *options, "--", "sh", "test.sh")) == [["/mode"]]
    assert project.contents() == before


def test_a_command_that_only_the_image_has_runs_on_the_images_files_with_the_candidate(project):
    report = project.bisect(*configs(project), *QUICK, "--docker-image", APP, "--", "sh", "serve.sh")
    assert causes(report) == [["/mode"]]
    assert report["where"].endswith("in its own /app")


def test_the_line_to_reproduce_starts_a_container_and_holds_no_secret(project):
    image = images.derive("localhost/wrapped:2", BUSYBOX, 'ENTRYPOINT ["sh"]')
    project.write("sub/check.sh", '[ -z "$MODE" ] || { echo "error: $MODE in $(ls /.dockerenv) $SEAT"; exit 1; }')
    given = [f"--docker-run-arg={word}" for word in ("-e", "SEAT=b", "--env=DB_PASSWORD=hunter-two")]
    options = [*project.setups(bad={"MODE": "odd"}, noise=0), *QUICK, "--cwd", "sub", "--docker-image", image, *given]
    report = project.bisect(*options, "--", "check.sh")
    assert "error: odd in /.dockerenv b" in pasted(report)
    assert "hunter-two" not in str(report)


def test_each_run_starts_from_the_same_project_and_container(project):
    project.write("deep, down/kept", "as it was")
    with running(project, folder="deep, down", docker_image=APP) as run:
        change = "cat kept; ls /tmp/mark new; echo changed >kept; mkdir -m 700 new; touch /tmp/mark new/file"
        first, second = run(change), run(change)
    assert first == second
    assert (first.ended.status, first.text.count("No such file")) == (0, 2)
    assert project.contents() == {"deep, down/kept": b"as it was"}


def test_a_user_without_privileges_can_remove_what_another_wrote_in_a_container(project, tmp_path):
    (tmp_path / "scratch").mkdir()
    ordinary = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner,-chown"] * (os.getuid() == 0)
    check = 'umask 077; mkdir new new/deep && touch new/deep/file && [ "$MODE" = fine ]'
    setups = project.setups({"MODE": "fine"}, {"MODE": "broken"}, noise=0)
    argv = [*ordinary, *WHYBREAK, "bisect", "-q", *setups, *QUICK, "--docker-image", APP, "--", "sh", "-c", check]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    assert subprocess.check_output(argv, env=environment, stdin=subprocess.DEVNULL) == b"MODE\n"
    assert not list((tmp_path / "scratch").iterdir())


def test_the_entrypoint_is_kept_unless_the_user_replaces_it(project):
    image = images.derive("localhost/wrapped:1", BUSYBOX, "WORKDIR /usr", 'ENTRYPOINT ["bin/env", "WRAPPED=yes"]')
    for arguments, expected in (([], "yes\n"), (["--entrypoint="], "\n")):
        with running(project, docker_image=image, docker_run_args=arguments) as run:
            assert run("echo $WRAPPED").text == expected


@pytest.mark.parametrize(
    ("arguments", "command", "message"),
    [
        (["--docker-image=localhost/none:1", "--docker-run-arg=--pull=never"], "true", "No such image"),
        (["--docker-image=Not An Image"], "true", "invalid reference format"),
        ([f"--docker-image={BUSYBOX}", "--docker-run-arg=--no-such-flag"], "true", "unknown flag"),
        ([f"--docker-image={BUSYBOX}"], "nope", "Cannot start nope: executable file not found"),
        ([f"--docker-image={BUSYBOX}"], "./good.env", "permission denied"),
    ],
)
def test_dockers_own_failures_are_never_the_bug(project, arguments, command, message):
    report = project.bisect(*project.setups(), "--any-failure", *arguments, "--", command)
    assert (report["exit"], report["status"], report["runs"]["total"]) == (5, "setup_failed", 0)
    assert message in report["message"]


def test_a_missing_daemon_client_or_shell_is_named(project, tmp_path):
    bare = images.derive("localhost/no-shell:1", BUSYBOX, 'RUN ["rm", "/bin/sh"]')
    for image, env, message in (
        (BUSYBOX, {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}, "none.sock"),
        (BUSYBOX, {"PATH": str(tmp_path)}, "Cannot start docker"),
        (bare, {}, "need an image that has sh"),
    ):
        report = project.bisect(*project.setups(), "--docker-image", image, "--", "true", env=env)
        assert report["exit"] == 5
        assert message in report["message"]


def test_no_container_outlives_a_timeout(project, label):
    with running(project, docker_image=BUSYBOX, docker_run_args=[f"--label={label}"]) as run:
        assert run("sleep 777", seconds=0.2).ended.status is None
        assert containers(label) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_container_outlives_a_signal(project, label, number):
    options = ["--docker-image", BUSYBOX, f"--docker-run-arg=--label={label}", "--parallel", "2"]
    with project.start("bisect", *project.setups(), *options, "--", "sleep", "777") as search:
        busy_container(label)
        search.send_signal(number)
        search.communicate()
    if number == signal.SIGKILL:
        eventually(lambda: not containers(label))
    else:
        assert (search.returncode, containers(label)) == (128 + number, [])


def test_a_container_that_is_killed_from_outside_is_not_judged(project, label):
    with (
        running(project, docker_image=BUSYBOX, docker_run_args=[f"--label={label}"]) as run,
        ThreadPoolExecutor() as pool,
    ):
        result = pool.submit(run, "sleep 777")
        subprocess.run(["docker", "kill", busy_container(label)], check=True, capture_output=True)
        assert result.result().ended.void


def test_as_a_sandbox_it_has_no_network_no_privileges_and_nothing_of_ours(project, tmp_path, label):
    (tmp_path / "private").write_text("mine")
    options = {"docker_image": BUSYBOX, "docker_run_args": [f"--label={label}"]}
    with running(project, trusted=False, **options) as run, ThreadPoolExecutor() as pool:
        seen = run(f"grep -E 'CapEff|NoNewPrivs' /proc/self/status; ls {tmp_path}; touch here && echo written").text
        assert seen.split() == ["CapEff:", "0" * 16, "NoNewPrivs:", "1", "project", "written"]
        assert not run.runner.site.trusted
        pool.submit(run, "sleep 777")
        container = busy_container(label)
        mode = subprocess.check_output(["docker", "inspect", "--format={{.HostConfig.NetworkMode}}", container])
        subprocess.run(["docker", "kill", container], check=True, capture_output=True)
    assert mode.strip() == b"none"


def test_a_build_step_keeps_its_streams_apart_and_makes_files_that_are_ours(project, tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir(mode=0o700)
    step = ["sh", "-c", "echo $GIVEN; touch made; touch ../in/no; exit 4"]
    with running(project, docker_image=APP) as run:
        places = {"folder": tmp_path / "out", "writable": [tmp_path / "out"], "readable": [tmp_path / "in"]}
        done = run.runner.site.execute(step, variables={"GIVEN": "x"}, **places)
    assert (done.returncode, done.stdout) == (4, b"x\n")
    assert b"Read-only" in done.stderr
    assert (tmp_path / "out/made").stat().st_uid == tmp_path.stat().st_uid
