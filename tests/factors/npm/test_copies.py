"""Whole searches over package-lock.json."""

import json

from tests.npm_registry import TOKEN, archive, culprit, run
from tests.project import Project, needs

pytestmark = needs("node", "npm")

BROKEN = "throw new Error('it broke');"


def node(code):
    return ["--", "node", "-e", code]


def test_a_real_release_is_found_from_a_lock_file_in_git(warm_project):
    project = warm_project
    project.write("package.json", "{}")
    project.write("check.js", "require('ms'); require('is-promise');")
    lock = ["npm", "install", "--package-lock-only", "--save-exact"]
    run(project, *lock, "ms@2.0.0", "is-promise@2.0.0")
    project.commit()
    run(project, *lock, "ms@2.1.3", "is-promise@2.2.0")
    before = project.contents()

    report = project.bisect("--good", "main:package-lock.json", "--bad", "package-lock.json", "--", "node", "check.js")

    assert culprit(report) == {
        "kind": "npm",
        "name": "is-promise",
        "path": "node_modules/is-promise",
        "good": "2.0.0",
        "bad": "2.2.0",
        "first_bad": "2.2.0",
        "last_good": "2.1.0",
        "pin": '"is-promise": "2.1.0"',
        "moved_with": [],
    }
    assert project.contents() == before


def test_only_the_nested_copy_is_blamed(project, registry):
    registry.publish("leaf@1.0.0")
    registry.publish("leaf@1.1.0")
    registry.publish("leaf@2.0.0")
    registry.publish("leaf@2.1.0", BROKEN)
    registry.publish("web@1.0.0", "require('@t/leaf')", dependencies={"@t/leaf": "^2"})
    sides = registry.sides(
        project, ["leaf@1.0.0", "web@1.0.0", "web>leaf@2.0.0"], ["leaf@1.1.0", "web@1.0.0", "web>leaf@2.1.0"]
    )

    change = culprit(project.bisect(*sides, *node("require('@t/leaf'); require('@t/web')")))

    assert change["path"] == "node_modules/@t/web/node_modules/@t/leaf"
    assert change["pin"] == '"overrides": {"@t/web": {"@t/leaf": "2.0.0"}}'


def test_a_release_between_gets_dependencies_of_its_own_and_a_lost_one_is_gone_round(project, registry):
    for major in range(1, 7):
        checks = f"if (require('@t/engine').version !== '{major}.0.0') throw new TypeError('mixed');"
        registry.publish(f"engine@{major}.0.0")
        registry.publish(f"web@{major}.0.0", checks + BROKEN * (major > 3), dependencies={"@t/engine": f"^{major}"})
    sides = registry.sides(project, ["web@1.0.0", "engine@1.0.0"], ["web@6.0.0", "engine@6.0.0"], direct=["web"])
    registry.lose("web@3.0.0")

    report = project.bisect(*sides, *node("require('@t/web')"))

    change = culprit(report)
    assert (change["name"], change["moved_with"]) == ("@t/web", ["@t/engine"])
    assert (change["last_good"], change["first_bad"]) == ("2.0.0", "4.0.0")
    assert "3.0.0" in change["note"]


def test_a_removed_package_that_the_project_used_without_asking_is_the_cause(project, registry):
    registry.publish("helper@1.0.0")
    registry.publish("web@1.0.0", dependencies={"@t/helper": "^1"})
    registry.publish("web@1.1.0")
    sides = registry.sides(project, ["web@1.0.0", "helper@1.0.0"], ["web@1.1.0"], direct=["web"])

    change = culprit(project.bisect(*sides, *node("require('@t/helper')")))

    assert (change["name"], change["bad"], change["moved_with"]) == ("@t/helper", None, ["@t/web"])


def test_a_version_that_is_gone_is_not_varied_and_no_registry_or_token_is_shown(project, registry):
    for release in ("a@1.0.0", "a@2.0.0", "b@1.0.0", "c@1.0.0", "c@2.0.0"):
        registry.publish(release)
    registry.publish("b@2.0.0", BROKEN)
    sides = registry.sides(project, ["a@1.0.0", "b@1.0.0", "c@1.0.0"], ["a@2.0.0", "b@2.0.0", "c@2.0.0"])
    registry.lose("a@2.0.0")
    registry.lose("c@1.0.0")

    report = project.bisect(*sides, "--no-narrow", "-v", *node("for (const n of 'abc') require('@t/' + n)"))

    assert culprit(report)["name"] == "@t/b"
    assert {entry["name"]: entry["reason"] for entry in report["not_varied"]} == {
        "@t/a": "@t/a@2.0.0 cannot be fetched: it is not in the registry",
        "@t/c": "@t/c@1.0.0 cannot be fetched: it is not in the registry",
    }
    assert "127.0.0.1" not in json.dumps(report) and TOKEN not in json.dumps(report)


def test_a_registry_that_is_down_fails_the_setup(project, registry):
    registry.publish("a@1.0.0")
    registry.publish("a@2.0.0")
    sides = registry.sides(project, ["a@1.0.0"], ["a@2.0.0"])
    registry.shutdown()
    registry.server_close()

    report = project.bisect(*sides, *node("require('@t/a')"))

    assert (report["status"], report["exit"], report["runs"]["total"]) == ("setup_failed", 5, 0)
    assert "ECONNREFUSED" in report["excerpts"][0]["output"]
    assert "127.0.0.1" not in json.dumps(report)


def test_what_is_installed_stands_for_the_side_left_out_and_a_workspace_keeps_its_link(project, registry):
    registry.publish("a@1.0.0")
    project.write("package.json", json.dumps({"workspaces": ["libs/*"], "dependencies": {"b": "npm:@t/a@1.0.0"}}))
    project.write("libs/one/package.json", json.dumps({"name": "one", "dependencies": {"b": "npm:@t/a@^2"}}))
    project.write("libs/one/index.js", "require('b')")
    registry.publish("a@2.0.0")
    run(project, "npm", "install")
    registry.publish("a@2.1.0", BROKEN)
    (project.path / "package-lock.json").unlink()
    run(project, "npm", "update", "--package-lock-only")
    before = project.contents()

    change = culprit(project.bisect("--bad", "package-lock.json", *node("require('b'); require('one')")))

    assert (change["path"], change["good"]) == ("libs/one/node_modules/b", "npm:@t/a@2.0.0")
    assert change["pin"] == '"b": "npm:@t/a@2.0.0"'
    assert project.contents() == before


def test_git_and_archive_packages_are_fetched_without_running_their_scripts(project, registry, tmp_path):
    library, ran = Project(tmp_path / "library"), tmp_path / "ran"
    scripts = {"prepare": f"touch {ran}"}
    library.write("package.json", json.dumps({"name": "library", "version": "1.0.0", "scripts": scripts}))
    project.write(
        "vendor/packed.tgz", archive({"package.json": '{"name": "packed", "version": "1.0.0"}', "index.js": ""})
    )
    for name, code in (("good.json", ""), ("package-lock.json", BROKEN)):
        library.write("index.js", code)
        packages = {
            "node_modules/library": {"version": "1.0.0", "resolved": f"git+{library.path.as_uri()}#{library.commit()}"},
            "node_modules/packed": {"version": "1.0.0", "resolved": "file:vendor/packed.tgz"},
        }
        project.write(name, json.dumps({"lockfileVersion": 3, "packages": packages}))

    check = node("require('packed'); require('library')")
    change = culprit(project.bisect("--good", "good.json", "--bad", "package-lock.json", *check))

    assert change["bad"] == f"1.0.0 (commit {library.git('rev-parse', 'HEAD')[:10]})"
    assert not ran.exists()


def test_a_date_stands_for_what_npm_would_have_installed_that_day(project, registry):
    registry.publish("a@1.0.0", day="2024-01-01")
    registry.publish("a@1.1.0", day="2024-02-01")
    registry.publish("a@1.2.0", BROKEN, day="2024-02-02")
    registry.publish("a@1.3.0", BROKEN, day="2024-03-01")
    project.write("package.json", json.dumps({"dependencies": {"@t/a": "^1.0.0"}}))

    change = culprit(project.bisect("--good", "2024-02-01", "--bad", "package.json", *node("require('@t/a')")))

    assert (change["good"], change["bad"], change["first_bad"]) == ("1.1.0", "1.3.0", "1.2.0")


def test_packages_that_are_released_in_step_are_pinned_together(project, registry):
    for version, code in (("1.0.0", ""), ("1.1.0", ""), ("2.0.0", BROKEN)):
        registry.publish(f"core@{version}")
        registry.publish(f"dom@{version}", code, peerDependencies={"@t/core": version})
    sides = registry.sides(project, ["core@1.0.0", "dom@1.0.0"], ["core@2.0.0", "dom@2.0.0"])
    change = culprit(project.bisect(*sides, *node("require('@t/dom')")))
    assert sorted(change["pin"].split(", ")) == ['"@t/core": "1.1.0"', '"@t/dom": "1.1.0"']
