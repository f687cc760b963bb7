import json
import os
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest
from uv import find_uv_bin

import whybreak
from tests.capsules.bug_report import BugReport, read
from tests.project import needs
from whybreak.capsules.privacy import Privacy
from whybreak.report.redact import Redactor

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2


def left_out(capsule):
    return {entry["name"]: entry["reason"] for entry in capsule.get("left_out", ())}


def test_the_command_runs_as_usual_and_its_outcome_is_recorded(project):
    done = project.run("capture", "--", "sh", "-c", "cat; echo 'error: no luck' >&2; exit 3", input="typed\n")
    assert (done.returncode, done.stdout) == (3, "typed\n")
    assert done.stderr.startswith("error: no luck\n")
    capsule = read(project.path / "capsule.json")
    assert (capsule["run"]["status"], capsule["run"]["signature"]["errors"]) == (3, ["error: no luck"])
    assert sorted(capsule["run"]["output"]) == ["error: no luck", "typed"]
    assert "repository" not in capsule
    assert "no git repository" in done.stderr


def test_json_output_is_the_capsule_alone(project):
    done = project.run("capture", "--json", "-o", "c.json", "--", "echo", "hello")
    assert json.loads(done.stdout) == read(project.path / "c.json")
    assert "hello" in done.stderr


def test_the_commit_the_folder_the_edits_and_untracked_names_are_recorded(project):
    report = BugReport(
        project, "true", {"a.txt": "1\n2\n3\n", "gone": "x\n", "sub dir/ü.txt": "u", ".gitignore": "*.o\n"}
    )
    for name, content in {
        "a.txt": "1\nTWO\n3\n4",
        "new": "n\n",
        "sub dir/ü.txt": "v\n",
        "notes": "mine",
        "x.o": "",
    }.items():
        report.reporter.write(name, content)
    (report.reporter.path / "gone").unlink()
    (report.reporter.path / "check.sh").chmod(0o755)
    report.reporter.git("add", "new")
    for setting in ("diff.noprefix=true", "diff.context=9", "color.ui=always", "diff.interHunkContext=9"):
        report.reporter.git("config", *setting.split("="))
    capsule = read(report.capture("c", command=["true"], cwd="sub dir"))
    assert capsule["run"]["folder"] == "sub dir"
    assert capsule["repository"] == {
        "commit": report.commit,
        "edits": {
            "a.txt": {
                "state": "changed",
                "hunks": [{"line": 2, "removed": ["2\n"], "added": ["TWO\n"]}, {"line": 4, "added": ["4"]}],
            },
            "check.sh": {"state": "changed", "executable": True},
            "gone": {"state": "deleted"},
            "new": {"state": "added", "hunks": [{"line": 1, "added": ["n\n"]}]},
            "sub dir/ü.txt": {"state": "changed", "hunks": [{"line": 1, "removed": ["u"], "added": ["v\n"]}]},
        },
        "untracked": ["notes"],
    }


def test_a_file_that_was_only_touched_is_no_edit(project):
    report = BugReport(project, "true", {"a": "1\n", "b": "1\n"})
    os.utime(report.reporter.path / "a", (1, 1))
    assert "edits" not in read(report.capture("c"))["repository"]
    report.reporter.write("b", "2\n")
    report.reporter.git("config", "diff.autoRefreshIndex", "false")
    index = (report.reporter.path / ".git/index").read_bytes()
    assert list(read(report.capture("c"))["repository"]["edits"]) == ["b"]
    assert (report.reporter.path / ".git/index").read_bytes() == index


def test_edits_that_a_capsule_cannot_hold_are_named(project):
    report = BugReport(project, "true", {"picture": b"\0\1", "plain": "x\n", "big": ""})
    report.reporter.write("picture", b"\0\2")
    report.reporter.write("big", "a line\n" * 200_000)
    (report.reporter.path / "plain").unlink()
    (report.reporter.path / "plain").symlink_to("picture")
    capsule = read(report.capture("c"))
    assert "edits" not in capsule["repository"]
    assert left_out(capsule) == {
        "big": "uncommitted edit: the edit is too large",
        "picture": "uncommitted edit: the file is binary",
        "plain": "uncommitted edit: it is to a link or a submodule",
    }


def test_no_field_holds_a_secret_the_user_name_or_the_home_folder(project):
    script = """
        echo "in $PWD of $HOME as $USER (Rosalind), /tmp/pytest-of-rosalind/x"
        echo "error: $API_TOKEN and $DB_PASSWORD refused; so was $(cut -d= -f2 .env), and $(cut -d'"' -f2 key.py)"
        echo "FAILED test_login[$DB_PASSWORD] - AssertionError: $2"; exit 1
    """
    files = {"settings.py": "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n", "key.py": "", ".gitignore": ".env\n"}
    report = BugReport(project, script, files)
    report.reporter.write(".env", "SMTP_PASSWORD=plainwords\n")
    report.reporter.write("key.py", 'password = "opensesame"\n')
    report.reporter.write("settings.py", f"a = '{TOKEN}'\nb = 2\nc = '{report.home}/data'\nd = 4\ne = 'rosalind'\n")
    report.reporter.write("rosalind-notes.txt", "")
    variables = {"API_TOKEN": TOKEN, "DB_PASSWORD": "hunter2x", "ROSALIND_FLAG": "1", "MINE": "private words"}
    variables |= {"PYTHONPATH": f"{report.home}/lib", "DB_URL": "postgres://u:s3cretpw@db/x", "WHO": "rosalind"}
    options = ["--include-env", "DB_*", "--include-env", "API_TOKEN", "--include-env", "WHO", "--salt", "pepper99"]
    path = report.capture("c", *options, command=["sh", "check.sh", "--password", "letmein9"], env=variables)
    text = path.read_text().lower()
    private = (TOKEN, "hunter2x", "s3cretpw", "letmein9", "plainwords", "opensesame", "private words", "pepper99")
    for word in (*private, "rosalind", str(report.folder)):
        assert word.lower() not in text
    capsule = read(path)
    assert "in <<project>> of <<home>> as user (user), /tmp/pytest-of-user/x" in capsule["run"]["output"]
    assert capsule["variables"]["PYTHONPATH"] == "<<home>>/lib"
    assert capsule["repository"]["edits"]["settings.py"]["hunks"] == [
        {"line": 3, "removed": ["c = 3\n"], "added": ["c = '<<home>>/data'\n"]}
    ]
    assert {"settings.py:1", "settings.py:5", "key.py:1", "argument 3", "DB_URL", "WHO"} <= left_out(capsule).keys()
    assert "settings.py:1" in report.captured.stderr


def test_a_path_or_a_word_that_merely_ends_like_the_users_own_is_kept(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    monkeypatch.setenv("USER", "ann")
    privacy = Privacy(Path("/app"), Redactor())
    kept = "import '@/app'; ./app /apple /app.js cannot annotate ann(xs) @pytest.ann.slow"
    assert privacy.exact(kept) == kept
    assert (
        privacy.shown("-I/app/x <b>/home/ann</b> Ann's /home/anna")
        == "-I<<project>>/x <b><<home>></b> user's /home/anna"
    )


def test_only_harmless_and_named_values_are_recorded(project):
    variables = {"TZ": "Asia/Tokyo", "CI": "", "APP_MODE": "fast", "APP_SIZE": "2", "OTHER": "x"}
    project.run("capture", "--include-env", "APP_*", "--", "true", env=variables)
    recorded = read(project.path / "capsule.json")["variables"]
    assert {name: recorded[name] for name in variables} == {**variables, "OTHER": None}
    assert recorded["PATH"] is None


def test_one_salt_shows_which_values_differ_and_two_salts_show_nothing(project):
    for name, salt, value in (("a", "one", "1"), ("b", "one", "2"), ("c", "two", "1")):
        project.run("capture", "-o", name, "--salt", salt, "--", "true", env={"SAME": "x", "MODE": value})
    assert [entry.name for entry in whybreak.diff("a", "b").not_varied] == ["MODE"]
    unrelated = whybreak.diff("a", "c")
    assert {"MODE", "SAME"} <= {entry.name for entry in unrelated.not_varied}
    assert "different salts" in unrelated.notes[0]


def test_the_time_zone_is_recorded_where_tz_is_unset(project, monkeypatch):
    monkeypatch.delenv("TZ", raising=False)
    zone = whybreak.capture(["true"]).machine.time_zone
    offsets = {subprocess.check_output(["date", "+%z"], env={**os.environ, **tz}) for tz in ({}, {"TZ": zone})}
    assert len(offsets) == 1


def test_our_own_python_adds_no_locale_to_the_command_or_the_capsule(project, monkeypatch):
    for name in ("LC_ALL", "LC_CTYPE"):
        monkeypatch.delenv(name, raising=False)
    done = project.run("capture", "--", "sh", "-c", "echo ${LC_CTYPE-unset}", env={"LANG": "C"})
    assert done.stdout == "unset\n"
    assert "LC_CTYPE" not in read(project.path / "capsule.json")["variables"]


def test_the_packages_are_those_of_the_interpreter_that_the_command_uses(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    (packages,) = project.path.glob("env/lib/*/site-packages")
    for name in ("setuptools", "Left_Pad"):
        project.write(
            packages / f"{name}-1.2.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n"
        )
    project.write(packages / "Left_Pad-1.2.dist-info/direct_url.json", '{"url": "https://u:pw@inner.example/x.whl"}')
    capsule = whybreak.capture(["env/bin/python", "-c", ""], "c.json")
    assert read(project.path / "c.json")["python_packages"] == {
        "left-pad": {"version": "1.2", "from_registry": False},
        "setuptools": {"version": "1.2"},
    }
    assert capsule.runtimes == {"python": sys.version.split()[0]}


@needs("node")
def test_a_node_command_records_nested_copies_and_no_python(project):
    project.write("package.json", "{}")
    for path, version in (("a", "1.0.0"), ("b", "1.0.0"), ("a/node_modules/b", "2.0.0")):
        project.write(f"node_modules/{path}/package.json", json.dumps({"name": path[-1], "version": version}))
    capsule = whybreak.capture(["node", "-e", ""])
    assert capsule.npm_packages.packages["node_modules/a/node_modules/b"].version == "2.0.0"
    assert (len(capsule.npm_packages.packages), capsule.python_packages, [*capsule.runtimes]) == (3, None, ["node"])


@needs("node")
@pytest.mark.parametrize("command", [["node", "web/t.js"], ["sh", "-c", "cd web && node t.js"], ["sh", "all.sh"]])
def test_the_packages_of_a_subfolder_that_the_command_names_are_recorded(project, command):
    project.write("all.sh", "node web/t.js")
    project.write("web/t.js", "")
    for part, version in (("api", "1.0.0"), ("web", "2.0.0")):
        project.write(f"{part}/package.json", "{}")
        project.write(f"{part}/node_modules/a/package.json", json.dumps({"name": "a", "version": version}))
    capsule = whybreak.capture(command)
    assert (capsule.npm_packages.folder, capsule.npm_packages.packages["node_modules/a"].version) == ("web", "2.0.0")
    assert [entry.name for entry in capsule.left_out] == ["api/node_modules"]


def test_the_environment_of_a_subfolder_that_the_command_names_is_recorded(project):
    for part in ("api", "jobs"):
        venv.create(project.path / part / ".venv", symlinks=True)
    assert whybreak.capture(["sh", "-c", "cd jobs && .venv/bin/python -V"]).python_environment == "jobs/.venv"


@pytest.mark.parametrize("name", ["services/api/.env", "prod.env", ".flaskenv"])
def test_a_secret_of_a_dotenv_file_is_kept_out(project, name):
    project.write(name, "DB_PASSWORD=plainwords\n")
    capsule = whybreak.capture(["cut", "-d=", "-f2", name])
    assert capsule.run.output == ("<redacted>",)


def test_an_edited_secret_is_kept_out_though_its_name_is_on_another_line(project):
    forms = {
        "values.yaml": "env:\n  - name: DB_PASSWORD\n    value: @@\n",
        "secret.yaml": "kind: Secret\nstringData:\n  a: 1\n  b: 1\n  c: 1\n  d: 1\n  smtp: @@\n",
        "task.json": '[{\r\n"name": "DB_PASSWORD",\r\n"value": "@@"\r\n}]',
        "folded.yaml": "password: >-\n  @@\n",
        "compose.yml": "command:\n  - redis-server\n  - --requirepass\n  - @@\n",
        "health.yml": 'test: ["CMD", "redis-cli", "-a", "@@", "ping"]\n',
        "settings.py": 'KEY = os.environ.get(\n    "SHOP_SECRET",\n    "@@",\n)\n',
        "db_password.txt": "@@\n",
    }

    def files(age):
        return {
            name: form.replace("@@", f"plum{age}{number}").encode() for number, (name, form) in enumerate(forms.items())
        }

    report = BugReport(project, "", files("old"))
    for name, content in files("new").items():
        report.reporter.write(name, b"# moved down\n" * (name == "values.yaml") + content)
    path = report.capture("c", command=["true"])
    assert "plum" not in path.read_text()
    assert {name.partition(":")[0] for name in left_out(read(path))} == set(forms)


def test_a_file_that_git_was_only_told_to_forget_is_not_recorded_as_deleted(project):
    report = BugReport(project, "", {"local.sh": "X=1\n"})
    report.reporter.git("rm", "-q", "--cached", "local.sh")
    report.reporter.git("config", "core.autocrlf", "true")
    capsule = read(report.capture("c", command=["true"]))
    assert (capsule["repository"].get("edits", {}), capsule["repository"]["untracked"]) == ({}, ["local.sh"])
    assert "core.autocrlf" in left_out(capsule)["line ends"]


def test_a_python_that_uv_sets_up_for_one_run_is_not_mistaken_for_the_projects(project):
    capsule = whybreak.capture([find_uv_bin(), "run", "-q", "--isolated", "--python", sys.executable, "python", "-V"])
    assert (capsule.runtimes, capsule.python_packages) == ({}, None)
    assert [entry.name for entry in capsule.left_out] == ["Python and its packages"]


def test_a_command_that_is_stopped_is_recorded_as_hanging(project):
    assert whybreak.capture("sleep 60", timeout=0.1).run.signature.hung
    process = project.start("capture", "--", "sh", "-c", "touch started; sleep 60")
    while not (project.path / "started").exists():
        time.sleep(0.02)
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=50)
    assert read(project.path / "capsule.json")["run"]["status"] is None
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no command"),
        (["--", "no-such-program"], "Cannot start no-such-program"),
        (["-o", "mine.txt", "--", "touch", "ran"], "is no capsule, so it is not overwritten"),
        (["-o", ".", "--", "touch", "ran"], "cannot be written"),
        (["--salt", "", "--", "touch", "ran"], "--salt is empty"),
    ],
)
def test_wrong_usage_runs_and_writes_nothing(project, arguments, message):
    project.write("mine.txt", "mine")
    done = project.run("capture", *arguments)
    assert (done.returncode, project.contents()) == (1, {"mine.txt": b"mine"})
    assert message in done.stderr
