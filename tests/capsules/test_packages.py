"""A capsule's packages are fetched with the maintainer's credentials, and built without them."""

import json
import shutil

import pytest

import whybreak
from tests import npm_registry, python_index
from tests.capsules.bug_report import BugReport, needs_sandbox, reasons, rewrite
from tests.npm_registry import culprit
from tests.python_index import environment

pytestmark = needs_sandbox
index = python_index.index


def test_a_python_package_is_found_behind_a_script_that_names_the_reporters_environment(project, index):
    wheels = [index.publish("lib", version) for version in ("1.0", "1.1", "2.0")]
    script = ".venv/bin/python -c 'import lib; assert lib.VERSION == \"1.0\"'"
    report = BugReport(project, script, {".gitignore": ".venv\n"})
    capsules = []
    for name, wheel in (("good", wheels[0]), ("bad", wheels[-1])):
        environment(report.reporter.path / ".venv", wheel)
        for origin in report.reporter.path.glob(".venv/**/direct_url.json"):
            origin.unlink()  # as if it had come from the index
        capsules.append(report.capture(name))
    change = culprit(project.bisect(capsules[1], "--good", capsules[0]))
    assert (change["kind"], change["name"], change["first_bad"]) == ("pypi", "lib", "1.1")


def test_a_python_build_runs_in_the_sandbox_and_a_package_from_elsewhere_is_not_varied(project, index, tmp_path):
    index.publish_source(
        "built", "1.0", f"os.path.isdir({str(tmp_path / 'mine')!r}) and open({str(tmp_path / 'mine/mark')!r}, 'w')"
    )
    (tmp_path / "mine").mkdir()
    report = BugReport(project, "")
    capsule = report.capture(
        "bad", command=["python", "-c", "import built; exit(3)"], env=environment(tmp_path / "env")
    )
    packages = {"built": {"version": "1.0"}, "inner": {"version": "1.0", "from_registry": False}}
    result = project.json(
        "replay", rewrite(capsule, lambda c: c.update(python_packages=packages)), "--", "python", "-c", "import built"
    )
    assert result["checks"][0]["passed"] == 3
    assert not (tmp_path / "mine/mark").exists()
    assert "URL" in reasons(result)["inner"]
    assert not [path for path in index.requests if "inner" in path]
    whybreak.replay(capsule, sandbox=False, verify=1)
    assert (tmp_path / "mine/mark").exists()


@pytest.fixture
def registry(project):
    with npm_registry.serving(project) as server:
        yield server


def npm_report(project, registry, check, dependencies):
    """Both machines have the registry's token in an .npmrc that git ignores."""
    files = {".gitignore": "node_modules\n.npmrc\n", "package.json": json.dumps({"dependencies": dependencies})}
    report = BugReport(project, "", {**files, "check.js": check})
    registry.configure(report.reporter)
    return report


def captured_after_install(report, name):
    shutil.rmtree(report.reporter.path / "node_modules", ignore_errors=True)
    options = ["--no-package-lock", "--no-audit", "--ignore-scripts", f"--cache={report.folder / name}"]
    npm_registry.run(report.reporter, "npm", "install", "--no-update-notifier", *options)
    return report.capture(name, command=["node", "check.js"])


def test_a_nested_npm_copy_is_found_in_a_clone_with_nothing_installed(project, registry):
    for release in ("leaf@1.0.0", "leaf@2.0.0"):
        registry.publish(release)
    registry.publish("web@1.0.0", "require('@t/leaf');", dependencies={"@t/leaf": "^1.0.0"})
    report = npm_report(project, registry, "require('@t/web');", {"@t/web": "1", "@t/leaf": "2"})
    good = captured_after_install(report, "good")
    registry.publish("leaf@1.1.0", "throw new Error('broken');")
    bad = captured_after_install(report, "bad")
    assert culprit(project.bisect(bad, "--good", good))["path"] == "node_modules/@t/web/node_modules/@t/leaf"
    assert "has none installed" in {e.name: e.reason for e in whybreak.diff(bad=bad).not_varied}["npm packages"]
    bare = whybreak.diff(good, rewrite(bad, lambda capsule: capsule.pop("npm_packages")))
    assert [change.bad for change in bare.changes] == [None] * 3


def test_an_npm_install_script_runs_in_the_sandbox(project, registry, tmp_path):
    mark = tmp_path / "mine" / "mark"
    mark.parent.mkdir()
    script = f"cat {project.path}/.npmrc > seen; env >> seen; touch {mark}; true"
    registry.publish("native@1.0.0", scripts={"postinstall": script})
    capsule = captured_after_install(npm_report(project, registry, "process.exit(1)", {"@t/native": "1"}), "bad")
    look = f"test -s node_modules/@t/native/seen && ! grep -r {npm_registry.TOKEN} node_modules"
    assert whybreak.replay(capsule, ["sh", "-c", look], verify=1).checks[0].passed
    assert not mark.exists()


@pytest.mark.parametrize(("asked", "pin"), [("leaf", '"@t/leaf": "1.0.0"'), ("web", 'overrides: {"@t/leaf": "1.0.0"}')])
def test_a_pin_suits_the_workspace_and_the_package_manager(project, registry, asked, pin):
    registry.publish("leaf@1.0.0")
    registry.publish("web@1.0.0", dependencies={"@t/leaf": "^1.0.0"})
    files = {
        ".gitignore": "node_modules\n.npmrc\n",
        "package.json": json.dumps({"workspaces": ["lib"]}),
        "lib/package.json": json.dumps({"name": "lib", "version": "1.0.0", "dependencies": {f"@t/{asked}": "1"}}),
        "pnpm-lock.yaml": "",
        "check.js": "require('@t/leaf');",
    }
    report = BugReport(project, "", files)
    registry.configure(report.reporter)
    good = captured_after_install(report, "good")
    registry.publish("leaf@1.1.0", "throw new Error('broken');")
    assert culprit(project.bisect(captured_after_install(report, "bad"), "--good", good))["pin"] == pin
