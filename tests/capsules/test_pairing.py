import pytest

import whybreak
from tests.capsules.bug_report import BugReport, needs_sandbox, reasons, rewrite
from tests.project import causes, needs
from whybreak import system

BY_ZONE = '[ "$(date -d @0 +%H)" != 09 ] || { echo "error: wrong hour"; exit 1; }\n'


@needs_sandbox
def test_a_variable_and_an_edit_are_found_together(project):
    report = BugReport(project, f"grep -q strict mode || exit 0\n{BY_ZONE}", {"mode": "lax\n", "notes": ""})
    good = report.capture("good", env={"TZ": "UTC", "CI": "1"})
    report.reporter.write("mode", "strict\n")
    report.reporter.write("notes", "harmless\n")
    bad = report.capture("bad", env={"TZ": "Asia/Tokyo", "NO_COLOR": "1"})
    before = project.contents()
    assert causes(project.bisect(bad, "--good", good)) == [["TZ", "mode"]]
    assert project.contents() == before


@needs_sandbox
def test_the_systems_time_zone_is_varied_where_tz_was_unset(project):
    def as_the_systems(capsule):
        capsule["machine"]["time_zone"] = capsule["variables"].pop("TZ")

    report = BugReport(project, BY_ZONE)
    bad = rewrite(report.capture("bad", env={"TZ": "Asia/Tokyo"}), as_the_systems)
    found = project.bisect(bad, env={"TZ": "UTC"})
    assert causes(found) == [["TZ"]]
    assert found["causes"][0]["reproduce"] is None  # it would run the stranger's command outside the sandbox


@needs_sandbox
def test_without_a_good_capsule_only_harmless_variables_of_this_machine_are_used(project):
    report = BugReport(project, f'[ -z "$MINE" ] || exit 9; [ "$CI" = yes ] && exit 0\n{BY_ZONE}')
    bad = report.capture("bad", env={"TZ": "Asia/Tokyo", "CI": "no", "MINE": ""})
    project.write("check.sh", "exit 8")
    result = project.bisect(bad, env={"TZ": "Asia/Tokyo", "CI": "yes", "MINE": "private"})
    assert causes(result) == [["CI"]]
    assert "commit" not in reasons(result)


@needs_sandbox
def test_a_missing_value_is_asked_for_and_can_be_supplied(project):
    report = BugReport(project, 'test "$MODE" != odd')
    good, bad = report.capture("good", "--salt", "s"), report.capture("bad", "--salt", "s", env={"MODE": "odd"})
    result = project.bisect(bad, "--good", good)
    assert (result["status"], result["exit"]) == ("no_candidates", 3)
    assert "whybreak capture --include-env MODE -- sh check.sh" in reasons(result)["MODE"]
    assert causes(project.bisect(bad, "--good", good, "--env", "MODE=odd")) == [["MODE"]]


@needs_sandbox
def test_a_capsule_pairs_with_a_dotenv_file_and_with_this_machine_as_the_bad_side(project):
    report = BugReport(project, BY_ZONE)
    project.write("../good.env", "TZ=UTC\n")
    assert causes(project.bisect(report.capture("bad", env={"TZ": "Asia/Tokyo"}), "--good", "../good.env")) == [["TZ"]]
    project.write("check.sh", "exit 3\n")
    assert causes(project.bisect("--good", report.capture("good", env={"TZ": "UTC"}))) == [["check.sh"]]


def test_capsules_that_no_search_could_explain_are_refused(project):
    report = BugReport(project, 'test -z "$CI"')
    good, bad = report.capture("good", env={"CI": ""}), report.capture("bad", env={"CI": "1"})
    report.reporter.commit()
    later = report.capture("later", env={"CI": "1"})
    for pair, message in (
        ((good, good), "did not fail"),
        ((bad, good), "look swapped"),
        ((bad, bad), "did not pass"),
        ((good, later), f"git bisect start .* {report.commit[:12]}"),
        (([good, good], [bad, bad]), "Only one"),
    ):
        with pytest.raises(whybreak.InputError, match=message):
            whybreak.bisect(*pair)
    with pytest.raises(whybreak.InputError, match="sandbox=False"):
        whybreak.bisect(good, bad, lambda environment: True)


def test_diff_groups_by_kind_gives_a_reason_for_the_rest_and_needs_no_clone(project, tmp_path):
    def elsewhere(capsule):
        capsule["machine"] |= {"os": "macOS 15.1", "tools": {"npm": "0.1", "make": "0.2"}}
        capsule["runtimes"] = {"node": "18.1.0"}

    report = BugReport(project, "true")
    good = rewrite(report.capture("good", env={"TZ": "UTC"}), lambda c: c.update(runtimes={"node": "20.1.0"}))
    report.reporter.write("check.sh", "false")
    report.reporter.write("notes", "")
    bad = rewrite(report.capture("bad", env={"TZ": "Asia/Tokyo"}), elsewhere)
    result = project.json("diff", good, bad, cwd=tmp_path)
    changes = [(change["kind"], change["name"]) for change in result["changes"]]
    assert changes == [("env", "TZ"), ("runtime", "node"), ("file", "check.sh")]
    why = reasons(result)
    for name, words in {
        "OS": "macOS 15.1",
        "npm": "package manager",
        "make": "build tool",
        "notes": "untracked",
    }.items():
        assert words in why[name]


@needs_sandbox
def test_half_of_an_edit_is_not_blamed_where_the_capsule_lacks_the_other_half(project):
    check = """
        [ ! -f local.sh ] || . ./local.sh; . ./unit.sh; . ./tax.sh; total=$((${PRICE:-100} / UNIT + TAX))
        [ $total = 120 ] || { echo "FAILED test_cart.py::test_total - assert $total == 120"; exit 1; }
    """
    report = BugReport(project, check, {"unit.sh": "UNIT=1\n", "tax.sh": "TAX=20\n"})
    good = report.capture("good")
    for name, content in {"local.sh": "PRICE=1000\n", "unit.sh": "UNIT=10\n", "tax.sh": "TAX=21\n"}.items():
        report.reporter.write(name, content)
    bad = report.capture("bad")
    assert causes(project.bisect(bad, "--good", good)) == [["tax.sh"]]
    fix = project.write("../fix.patch", "--- a/tax.sh\n+++ b/tax.sh\n@@ -1 +1 @@\n-TAX=21\n+TAX=20\n")
    assert project.json("replay", bad, "--patch", fix)["patch"] == "inconclusive"


@needs_sandbox
@needs("locale")
def test_a_locale_that_the_reporter_lacks_is_not_built_for_the_trials(project):
    missing = next(name for name in ("de_AT", "de_BE", "de_LU", "fi_FI") if not system.has_locale(name))
    report = BugReport(project, "! locale 2>&1 | grep Cannot")
    good, bad = report.capture("good", env={"LANG": "C"}), report.capture("bad", env={"LANG": missing})
    assert causes(project.bisect(bad, "--good", good)) == [["LANG"]]
