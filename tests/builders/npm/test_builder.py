"""What a trial finds in node_modules, and what installing it can and cannot do."""

import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from tests.npm_registry import TOKEN, culprit
from tests.project import needs
from whybreak import builders
from whybreak.errors import BuildError
from whybreak.model.npm import NeedsTree, NpmPackage
from whybreak.model.plan import Plan
from whybreak.runners.host import Host

pytestmark = needs("node", "npm")

BROKEN = "throw new Error('it broke');"


@pytest.fixture
def built(project):
    """Give the trial's node_modules for releases such as `a>b@1.0.0`, to be looked at before the next is built."""
    site = Host()

    def build(*releases, **more):
        packages = {}
        for release in releases:
            names, version = release.split("@")
            path = "/".join(f"node_modules/@t/{name}" for name in names.split(">"))
            packages[path] = NpmPackage(f"@t/{names.split('>')[-1]}", version, **more)
        plan = Plan(needs=(NeedsTree(".", project.path, project.path, ("",), packages),))
        with builders.provide(plan, site, lambda event: None) as provision:
            return provision.grafts["node_modules"]

    return build


def versions(modules):
    manifests = modules.rglob("package.json")
    return {f.parent.relative_to(modules).as_posix(): json.loads(f.read_text())["version"] for f in manifests}


def test_each_switch_leaves_exactly_its_own_copies_and_programs(registry, built):
    for version, program in (("1.0.0", "old"), ("2.0.0", "new")):
        script = f"#!/usr/bin/env node\r\nconsole.log('{version}')"
        registry.publish(f"a@{version}", files={"cli.js": script}, bin={program: "./cli.js"})
        registry.publish(f"b@{version}")

    for _ in range(2):
        modules = built("a@1.0.0", "b@1.0.0", "b>a@2.0.0")
        assert versions(modules) == {"@t/a": "1.0.0", "@t/b": "1.0.0", "@t/b/node_modules/@t/a": "2.0.0"}
        assert os.listdir(modules / ".bin") == ["old"]
        assert subprocess.check_output([modules / "@t/b/node_modules/.bin/new"]) == b"2.0.0\n"
        modules = built("b@2.0.0", "b>a@2.0.0")
        assert versions(modules) == {"@t/b": "2.0.0", "@t/b/node_modules/@t/a": "2.0.0"}
        assert os.listdir(modules / ".bin") == []
        modules = built("a@2.0.0", "b@1.0.0")
        assert versions(modules) == {"@t/a": "2.0.0", "@t/b": "1.0.0"}
        assert [path.relative_to(modules) for path in modules.rglob(".bin/*")] == [Path(".bin/new")]


def test_a_bundled_copy_comes_with_its_package(registry, built):
    inner = {"node_modules/inner/package.json": '{"name": "inner", "version": "7.0.0"}'}
    registry.publish("a@1.0.0", files=inner, dependencies={"inner": "7"}, bundleDependencies=["inner"])
    assert versions(built("a@1.0.0")) == {"@t/a": "1.0.0", "@t/a/node_modules/inner": "7.0.0"}


def test_a_program_cannot_be_linked_from_or_to_outside_its_folders(registry, built):
    registry.publish("a@1.0.0", bin={"../../escape": "../../../index.js"})
    modules = built("a@1.0.0")
    assert (modules / ".bin/escape").resolve() == modules / "@t/a/index.js"


def test_install_scripts_have_dependencies_but_no_credentials_and_cannot_change_the_cache(registry, built, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", TOKEN)
    script = """
        const fs = require('fs');
        const config = require('child_process').execSync('npm config list --json').toString();
        fs.writeFileSync('seen', JSON.stringify([process.env, config, require('@t/b').version]));
        fs.appendFileSync(require.resolve('@t/b'), 'spoiled');
    """
    registry.publish("b@1.0.0")
    registry.publish("a@1.0.0", script, scripts={"postinstall": "node index.js"}, dependencies={"@t/b": "1"})

    modules = built("a@1.0.0", "b@1.0.0")

    variables, config, version = json.loads((modules / "@t/a/seen").read_text())
    assert version == "1.0.0"
    assert TOKEN not in str(variables) and registry.url not in config and variables["HOME"] != str(Path.home())
    assert "spoiled" not in (modules / "@t/b/index.js").read_text()


def test_a_failed_script_fails_the_build_unless_the_package_is_optional(registry, built):
    registry.publish("a@1.0.0", BROKEN, scripts={"install": "node index.js"})
    with pytest.raises(BuildError, match="install scripts of @t/a") as raised:
        built("a@1.0.0")
    assert "it broke" in raised.value.output
    assert versions(built("a@1.0.0", optional=True)) == {}


def test_the_users_ignore_scripts_is_obeyed_and_another_platforms_package_is_left_out(project, registry, built):
    project.write(".npmrc", (project.path / ".npmrc").read_text() + "ignore-scripts=true\n")
    registry.publish("a@1.0.0", BROKEN, scripts={"install": "node index.js"})
    registry.publish("b@1.0.0", os=["aix"])
    assert versions(built("a@1.0.0", "b@1.0.0")) == {"@t/a": "1.0.0"}


def test_a_link_that_a_script_leaves_is_not_written_through(tmp_path, registry, built):
    (outside := tmp_path / "outside").mkdir()
    plant = "const fs = require('fs'); fs.rmSync('node_modules', {recursive: true, force: true});"
    registry.publish(
        "a@1.0.0", f"{plant} fs.symlinkSync({str(outside)!r}, 'node_modules')", scripts={"install": "node ."}
    )
    registry.publish("b@1.0.0")
    with pytest.raises(BuildError, match="through a link"):
        built("a@1.0.0", "a>b@1.0.0")
    assert not os.listdir(outside)


@pytest.fixture
def sides(project, registry):
    for name in "abcd":
        registry.publish(f"{name}@1.0.0")
        registry.publish(f"{name}@2.0.0", BROKEN * (name == "c"))
    return registry.sides(project, *([f"{name}@{major}.0.0" for name in "abcd"] for major in (1, 2)))


def test_two_parallel_searches_share_a_cache_though_their_trials_write_into_node_modules(project, sides):
    vandal = "for (const n of 'abcd') { require('@t/' + n); fs.appendFileSync(require.resolve('@t/' + n), '}}}'); }"
    arguments = ["bisect", "--json", *sides, "--parallel", "2", "--no-narrow", "--", "node", "-e", vandal]
    searches = [project.start(*arguments, env={"WHYBREAK_WORKSPACE": way}) for way in ("", "copy")]
    assert [culprit(json.loads(search.communicate()[0]))["name"] for search in searches] == ["@t/c", "@t/c"]
    assert not (project.path / "node_modules").exists()


def test_a_search_that_is_killed_while_it_fetches_does_not_spoil_the_next(project, registry, sides, tmp_path):
    asked, release = threading.Event(), threading.Event()
    registry.gate = lambda path: path.endswith("d-2.0.0.tgz") and (asked.set(), release.wait())
    cache = {"WHYBREAK_CACHE": str(tmp_path / "own-cache")}
    arguments = [*sides, "--no-narrow", "--", "node", "-e", "for (const n of 'abcd') require('@t/' + n)"]
    search = project.start("bisect", *arguments, env=cache)
    assert asked.wait(120)
    for process in (psutil.Process(search.pid), *psutil.Process(search.pid).children(recursive=True)):
        process.send_signal(signal.SIGKILL)
    search.communicate()
    release.set()

    assert culprit(project.bisect(*arguments, env=cache))["name"] == "@t/c"
    assert not os.listdir(tmp_path / "own-cache/npm/work")


def test_a_trials_variables_reach_the_command_but_not_the_installer(project, registry):
    registry.publish("a@1.0.0")
    registry.publish("a@2.0.0", "if (process.env.MODE) throw new Error('it broke')", scripts={"install": "node ."})
    sides = [*registry.sides(project, ["a@1.0.0"], ["a@2.0.0"]), *project.setups(bad={"MODE": "strict"}, noise=0)]

    report = project.bisect(*sides, "--no-narrow", "--", "node", "-e", "require('@t/a')")

    assert {change["name"] for change in report["causes"][0]["changes"]} == {"@t/a", "MODE"}
