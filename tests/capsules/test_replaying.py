import os
import pty
import subprocess

import pytest

import whybreak
from tests.capsules.bug_report import BugReport, needs_sandbox, reasons, rewrite
from tests.project import WHYBREAK, needs

pytestmark = needs_sandbox
BY_ZONE = '[ "$TZ" != Asia/Tokyo ] || { echo "error: wrong day in $PWD/data for $USER"; exit 1; }\n'
TOKYO = {"TZ": "Asia/Tokyo"}


def test_a_failure_is_reproduced_at_its_commit_whatever_is_checked_out(project):
    report = BugReport(project, BY_ZONE)
    capsule = report.capture("bad", env=TOKYO)
    project.write("check.sh", "true")
    project.commit()
    project.write("check.sh", "echo an edit")
    before = project.contents(), project.git("status", "--porcelain=v2", "--branch"), project.git("count-objects")
    result = project.json("replay", capsule, env={"GIT_DIR": str(project.path / ".git")})
    assert (result["status"], result["exit"], result["runs"]) == ("reproduced", 0, 3)
    assert before == (
        project.contents(),
        project.git("status", "--porcelain=v2", "--branch"),
        project.git("count-objects"),
    )


def test_a_value_that_was_not_captured_is_asked_for_and_can_be_supplied(project):
    capsule = BugReport(project, 'test -z "$MODE"').capture("bad", env={"MODE": "odd"})
    result = project.json("replay", capsule)
    assert (result["status"], result["exit"]) == ("not_reproduced", 2)
    assert "--include-env MODE " in reasons(result)["MODE"]
    assert whybreak.replay(capsule, env={"MODE": "odd"}).status == "reproduced"


def test_another_failure_is_not_taken_for_the_captured_one(project):
    report = BugReport(project, "cat notes.txt || exit 1; echo 'error: bad notes'; exit 1")
    report.reporter.write("notes.txt", "")
    done = project.run("replay", report.capture("bad"))
    assert done.returncode == 2
    for text in ("Different failure", "No such file", "bad notes", "notes.txt (untracked"):
        assert text in done.stdout


def test_runs_that_disagree_are_flaky(project, tmp_path):
    capsule = BugReport(project, 'if mkdir "$MARK"; then exit 1; fi').capture("bad", env={"MARK": str(tmp_path / "a")})
    result = whybreak.replay(capsule, env={"MARK": str(tmp_path / "b")}, sandbox=False)
    assert (result.status, result.exit_code, result.checks[0].bug, result.checks[0].passed) == ("flaky", 4, 1, 2)


def test_placeholders_are_expanded_in_arguments_variables_and_edits(project):
    script = '[ "$1 $PYTHONPATH $(cat place)" != "$PWD/a $HOME/lib $HOME/b" ] || { echo "error: all three"; exit 1; }'
    report = BugReport(project, script, {"place": ""})
    report.reporter.write("place", f"{report.home}/b\n")
    command = ["sh", "check.sh", f"{report.reporter.path}/a"]
    capsule = report.capture("bad", command=command, env={"PYTHONPATH": f"{report.home}/lib"})
    assert whybreak.replay(capsule).status == "reproduced"


def test_a_redacted_argument_must_be_given_again(project):
    capsule = BugReport(project, "exit 4").capture("bad", command=["sh", "check.sh", "--token=abcdef123"])
    for command in ("replay", "bisect"):
        done = project.run(command, capsule)
        assert done.returncode == 1
        assert "Give the command after --" in done.stderr
    assert project.json("replay", capsule, "--", "sh", "check.sh", "--token=mine")["status"] == "reproduced"


@pytest.mark.parametrize(
    ("fix", "verdict", "code"),
    [("exit 0", "cured", 0), ("# a comment", "not_cured", 2), ("echo fatal: typo; exit 2", "different_failure", 2)],
)
def test_a_patch_is_tried_on_top_of_the_capsules_edits(project, fix, verdict, code):
    lines = "".join(f": {number}\n" for number in range(9))
    report = BugReport(project, lines)
    report.reporter.write("check.sh", lines + BY_ZONE)
    capsule = report.capture("bad", env=TOKYO)
    project.write("check.sh", f"{fix}\n{lines}")
    project.write("../fix.patch", project.git("diff").encode() + b"\n")
    result = whybreak.replay(capsule, patch="../fix.patch")
    assert (result.status, result.patch, result.exit_code, result.runs) == ("reproduced", verdict, code, 6)


def test_a_patch_that_does_not_apply_is_refused(project):
    capsule = BugReport(project, "exit 1").capture("bad")
    project.write("fix.patch", "--- a/check.sh\n+++ b/check.sh\n@@ -1 +1 @@\n-other\n+text\n")
    with pytest.raises(whybreak.InputError, match="does not apply"):
        whybreak.replay(capsule, patch="fix.patch")


def test_a_shell_opens_in_the_rebuilt_setup_with_or_without_a_terminal(project):
    capsule = BugReport(project, BY_ZONE).capture("bad", env=TOKYO)
    done = project.run("replay", capsule, "--shell", input="echo $TZ; touch made; exit 7\n")
    assert (done.stdout, done.returncode) == ("Asia/Tokyo\n", 7)
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*WHYBREAK, "replay", capsule, "--shell"], stdin=theirs, stdout=theirs, stderr=theirs
    ) as shell:
        seen = b""
        while not seen.endswith((b"$ ", b"# ")):
            seen += os.read(ours, 1000)
        os.write(ours, b'test -t 0 && test "$TZ" = Asia/Tokyo && touch made && exit 9; exit 1\n')
        assert shell.wait(60) == 9
    os.close(ours)
    os.close(theirs)
    assert not (project.path / "made").exists()


def test_a_capsule_with_no_commit_is_not_shown_the_files_that_git_ignores(project):
    report = BugReport(project, "cat .env; exit 1", {".gitignore": ".env\n"})
    capsule = rewrite(report.capture("bad"), lambda capsule: capsule.pop("repository"))
    project.write(".env", "the maintainer's own\n")
    result = whybreak.replay(capsule)
    assert result.status == "reproduced"
    assert "No commit was captured" in result.notes[0]


def test_a_capsule_is_replayed_outside_git_too(project):
    project.write("check.sh", BY_ZONE)
    project.run("capture", "--", "sh", "check.sh", env=TOKYO)
    assert whybreak.replay("capsule.json").status == "reproduced"
    done = project.run("replay", "capsule.json", env={"HOME": str(project.path)})
    assert done.returncode == 1
    assert "holds your home folder" in done.stderr


def test_what_stops_a_replay_is_named(project):
    report = BugReport(project, "exit 1")
    with pytest.raises(whybreak.InputError, match="did not fail"):
        whybreak.replay(report.capture("good", command=["true"]))
    capsule = report.capture("bad")
    result = whybreak.replay(capsule, "no-such-program")
    assert (result.status, result.exit_code) == ("setup_failed", 5)
    assert "Cannot start no-such-program" in result.message
    with pytest.raises(whybreak.InputError, match="folder absent is not in the capsule's commit"):
        whybreak.replay(rewrite(capsule, lambda capsule: capsule["run"].update(folder="absent")))
    report.reporter.commit()
    with pytest.raises(whybreak.InputError, match="fetch it"):
        whybreak.replay(report.capture("later"))


@needs("node", "npm")
def test_a_script_that_yarn_ran_is_replayed_without_yarn(project):
    files = {"package.json": '{"scripts": {"test": "node t.js"}}', "t.js": "throw new Error('no sum')"}
    capsule = BugReport(project, "", files).capture("bad", command=["npm", "test"])
    rewrite(capsule, lambda data: data["run"].update(command=["yarn", "test"]))
    assert project.json("replay", capsule)["status"] == "reproduced"
    assert "Give another command after --" in project.json("replay", capsule, "--", "no-such-tool")["message"]
