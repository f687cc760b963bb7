# ruff: noqa: F811
"""Packages and capsules, built for and run in an image."""

import os
import pty
import subprocess

import pytest

from tests import npm_registry
from tests.capsules.bug_report import BugReport
from tests.project import WHYBREAK, causes
from tests.python_index import index, pins  # noqa: F401
from tests.runners.container import images
from tests.runners.container.places import APP

pytestmark = pytest.mark.usefixtures("docker")
AS_NOBODY = "--docker-run-arg=--user=65534"


def test_python_packages_are_built_for_the_images_python(project, index):
    script = {"{info}/entry_points.txt": "[console_scripts]\nshop = shop:main\n"}
    index.publish("shop", "1.0", "def main():\n import sums\n assert sums.VERSION < '3'", files=script)
    index.publish_source("plain", "1.0", "assert os.path.exists('/.dockerenv')")
    for version in ("1.0", "2.0", "3.0", "4.0"):
        index.publish("sums", version)
    sides = pins(project, "shop==1.0 sums==1.0 plain==1.0", "shop==1.0 sums==4.0 plain==1.0")
    options = ["--docker-image", images.with_python(), AS_NOBODY, "--parallel", "2", "--verify", "1"]
    report = project.bisect(*sides, *options, "--", "shop")
    assert causes(report) == [["sums"]]
    assert report["causes"][0]["changes"][0]["first_bad"] == "3.0"


def test_npm_packages_have_their_scripts_run_in_the_image(project):
    with npm_registry.serving(project) as registry:
        install = {"install": "test -e /.dockerenv && touch built"}
        registry.publish(
            "addon@1.0.0", "require('fs').statSync(__dirname + '/built')", scripts=install, hasInstallScript=True
        )
        registry.publish("sums@1.0.0")
        registry.publish("sums@2.0.0", "throw Error('wrong sum')")
        sides = registry.sides(project, ["addon@1.0.0", "sums@1.0.0"], ["addon@1.0.0", "sums@2.0.0"])
        options = ["--docker-image", images.with_node(), AS_NOBODY, "--parallel", "2", "--verify", "1"]
        report = project.bisect(*sides, *options, "--", "node", "-e", "require('@t/addon'); require('@t/sums')")
    assert causes(report) == [["@t/sums"]]
    assert not (project.path / "node_modules").exists()


def test_a_capsule_is_replayed_and_searched_in_a_container(project):
    bug = BugReport(project, '[ "$TZ" != Asia/Tokyo ] || { echo "error: wrong day in $PWD/data"; exit 1; }\n')
    bad, good = bug.capture("bad", env={"TZ": "Asia/Tokyo"}), bug.capture("good", env={"TZ": "UTC"})
    project.write("check.sh", "true")
    replayed = project.json("replay", bad, "--docker-image", APP, "--repeat", "1")
    assert (replayed["status"], replayed["exit"]) == ("reproduced", 0), replayed
    report = project.bisect(bad, "--good", good, "--docker-image", APP, "--verify", "1")
    assert causes(report) == [["TZ"]]
    assert report["where"].endswith("as a sandbox")


def test_a_capsules_shell_is_interactive_in_a_container(project):
    capsule = BugReport(project, "exit 1").capture("bad", env={"TZ": "Asia/Tokyo"})
    ours, theirs = pty.openpty()
    argv = [*WHYBREAK, "replay", capsule, "--shell", "--docker-image", APP]
    with subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs) as shell, open(ours, "r+b", 0) as terminal:
        os.close(theirs)
        seen = b""
        while b" $ " not in seen:
            seen += terminal.read(1000)
        terminal.write(b'test -t 0 && test "$TZ" = Asia/Tokyo && touch made && exit 9; exit 1\n')
        assert shell.wait(60) == 9
    assert b"started" not in seen
    assert not (project.path / "made").exists()
