import os
import sys

import pytest

from whybreak.factors.runtime.reach import Installed
from whybreak.installed import python_packages


@pytest.fixture
def installed(project):
    """whybreak's own environment, which the project has nothing to do with."""
    return Installed(python_packages(sys.executable, os.environ, project.path).packages)


def test_a_project_reaches_what_it_imports_and_what_that_needs(project, installed):
    project.write("src/app.py", "import yaml\nfrom rich.console import Console\n")
    project.write("node_modules/tool/build.py", "import psutil\n")
    reached = installed.reached_by(project.path, ["python", "src/app.py"])
    assert {"pyyaml", "rich", "pygments"} <= reached
    assert not {"psutil", "pytest"} & reached


def test_a_command_reaches_its_tool_and_the_tools_plugins(project, installed):
    assert {"pytest", "pluggy", "pytest-xdist"} <= installed.reached_by(project.path, ["pytest", "-q"])


def test_a_package_must_support_both_pythons(installed):
    assert installed.supports("click", ["3.12.0", "3.14.0rc1"])
    assert not installed.supports("click", ["3.12.0", "3.6.15"])
