import pytest

import whybreak
from tests.capsules.bug_report import BugReport, needs_sandbox, reasons, rewrite

pytestmark = needs_sandbox


def found(good, bad):
    report = whybreak.bisect(good, bad)
    assert report.status == "found", report
    (cause,) = report.causes
    return {change.name: change.narrowed for change in cause.changes}


def test_an_edit_is_narrowed_to_the_hunks_that_matter(project):
    lines = [f"line {number}\r\n" for number in range(1, 21)]
    report = BugReport(
        project, "! { grep -q A data && grep -q B data; }", {"data": "".join(lines).encode(), "other": ""}
    )
    good = report.capture("good")
    lines[1], lines[5], lines[11], lines[17] = "x\r\n", "A\r\n", "caf\udce9\r\n", "B\r\n"
    report.reporter.write("data", "".join(lines).encode(errors="surrogateescape"))
    report.reporter.write("other", "harmless\n")
    assert found(good, report.capture("bad")) == {"data": ("line 6\n- line 6\n+ A", "line 18\n- line 18\n+ B")}


def test_an_edit_that_only_the_good_side_has_is_a_difference_too(project):
    report = BugReport(project, "grep -q fixed data", {"data": "broken\n"})
    bad = report.capture("bad")
    report.reporter.write("data", "fixed\n")
    assert found(report.capture("good"), bad) == {"data": ("line 1\n- fixed\n+ broken",)}


def test_added_and_deleted_files_are_varied(project):
    report = BugReport(project, "test -e sub/old || test ! -e deep/er/new", {"sub/old": "x\n"})
    good = report.capture("good")
    report.reporter.git("rm", "-q", "sub/old")
    report.reporter.write("deep/er/new", "")
    report.reporter.git("add", "deep")
    assert found(good, report.capture("bad")) == {"deep/er/new": None, "sub/old": None}


def test_a_mode_is_told_from_the_lines_that_changed_with_it(project):
    report = BugReport(project, "test ! -x tool", {"tool": "a\n"})
    good = report.capture("good")
    report.reporter.write("tool", "b\n").chmod(0o755)
    assert found(good, report.capture("bad")) == {"tool": ("its mode",)}


def test_a_hunk_with_a_secret_is_not_varied_and_the_later_ones_keep_their_places(project):
    report = BugReport(project, "! grep -A1 -x b data | grep -q -x bug", {"data": "a\nb\nc\n"})
    good = report.capture("good")
    report.reporter.write("data", 'password = "opensesame"\nmore\na\nb\nbug\nc\n')
    result = project.bisect(report.capture("bad"), "--good", good)
    assert result["causes"][0]["changes"][0]["narrowed"] == ["line 3\n+ bug"]
    assert "holds a secret" in reasons(result)["data:1"]


@pytest.mark.parametrize(
    ("path", "edit", "message"),
    [
        ("out/mine", {"state": "changed", "hunks": [{"line": 1, "added": ["x"]}]}, "through a link"),
        ("out/mine", {"state": "deleted"}, "through a link"),
        ("link", {"state": "changed"}, "through a link"),
        ("check.sh", {"state": "changed", "hunks": [{"line": 1, "removed": ["other"]}]}, "does not fit"),
        ("check.sh", {"state": "changed", "hunks": [{"line": 9, "added": ["x"]}]}, "does not fit"),
        ("check.sh/below", {"state": "added"}, "does not fit"),
        ("absent", {"state": "changed"}, "does not fit"),
    ],
)
def test_an_edit_that_leaves_the_project_or_does_not_fit_is_refused(project, path, edit, message):
    mine = project.write("../outside/mine", "mine\n")
    (project.path / "out").symlink_to(mine.parent.resolve())
    (project.path / "link").symlink_to(mine.resolve())
    project.write("check.sh", "exit 1")
    project.commit()
    whybreak.capture("sh check.sh", "bad.json")
    rewrite(project.path / "bad.json", lambda capsule: capsule["repository"].update(edits={path: edit}))
    with pytest.raises(whybreak.InputError, match=message):
        whybreak.replay("bad.json")
    assert mine.read_text() == "mine\n"
