"""Runtimes where trials do not see this machine: in a capsule's sandbox, and in Docker."""

import os
from pathlib import Path

from tests.project import causes, needs
from tests.runners.container import images
from tests.runners.container.places import need
from tests.runtimes import MD4, OTHER_PYTHON, obtain, sides

GLIBC = ("libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")


def image():
    """Has this machine's Node, and the parts of glibc that older builds load."""
    need("Docker")
    libraries = [next(Path("/usr/lib").glob(f"*-linux-gnu/{name}")) for name in GLIBC]
    return images.from_files("localhost/runtimes:1", ["node", "getconf", *libraries])


@needs("npm")
def test_capsules_carry_their_node_and_a_fetched_one_runs_in_the_sandbox(here):
    here.write("hash.js", MD4[2])
    here.commit()
    for side, version in (("good", "16.20.2"), ("bad", "17.0.0")):
        path = f"{obtain('node', version).bin}:{os.environ['PATH']}"
        here.run("capture", "-o", f"../{side}.json", "--", "node", "hash.js", env={"PATH": path})
    report = here.bisect("../bad.json", "--good", "../good.json", "--yes", "--verify", 1)
    assert (causes(report), "sandbox" in report["where"]) == ([["node"]], True)


def test_in_docker_the_images_own_node_stands_for_the_side_that_is_left_out(here):
    here.write(".nvmrc", "16.20.2\n")
    report = here.bisect("--good", ".nvmrc", "--docker-image", image(), "--no-narrow", "--verify", 1, "--", *MD4)
    assert causes(report) == [["node"]]


def test_in_docker_python_is_fetched_for_an_image_that_has_none(here):
    command = ["python", "-c", "import distutils"]
    setups = sides(here, "3.11.0", OTHER_PYTHON, ".python-version")
    report = here.bisect(*setups, "--docker-image", image(), "--no-narrow", "--verify", 1, "--", *command)
    assert causes(report) == [["python"]]
