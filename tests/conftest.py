import os
import re

import pytest
from hypothesis import settings

from tests.project import Project

# whybreak compares setups with this process's environment, so a stray CI, TZ or NO_COLOR would change a test's result.
# Tests inherit only what leads to programs, registries and their own services.
INHERITED = re.compile(
    r"""PATH | HOME | USER | LOGNAME | SHELL | TMPDIR | TE?MP | (LD|DYLD)_LIBRARY_PATH | (XDG|PYENV|NVM|ASDF|MISE)_\w+
      | SYSTEM(ROOT|DRIVE) | WINDIR | COMSPEC | PATHEXT | USER(NAME|PROFILE) | (LOCAL)?APPDATA | PROGRAM\w+
      | (PIP|UV|NPM_CONFIG|YARN|COREPACK|CONDA|MAMBA)_\w+ | \w*(PROXY|CERT|CA_BUNDLE|CAINFO|SSL)\w*
      | DOCKER_(HOST|CONFIG) | SERVICES_CACHE | WHYBREAK_TEST_\w+ | NO_SKIPS | PYTEST_\w+ | COVERAGE_\w+""",
    re.VERBOSE | re.IGNORECASE,
)
for name in [name for name in os.environ if not INHERITED.fullmatch(name)]:
    del os.environ[name]
os.environ["LANG"] = "C.UTF-8"
os.environ["UV_PYTHON_DOWNLOADS"] = "never"  # the package registries are all that tests may need
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project that is also the current folder, with a cache of its own."""
    made = Project(tmp_path / "project")
    monkeypatch.chdir(made.path)
    monkeypatch.setenv("WHYBREAK_CACHE", str(tmp_path / "cache"))
    return made


@pytest.fixture
def warm_project(project, tmp_path_factory, monkeypatch):
    """As `project`, but with one cache for all tests and workers, so that packages are fetched once."""
    root = tmp_path_factory.getbasetemp()
    monkeypatch.setenv("WHYBREAK_CACHE", str((root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "cache"))
    return project


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"NO_SKIPS is set, and this test was skipped: {report.longrepr}"
    return report


@pytest.fixture
def workspace(way, monkeypatch, tmp_path):
    """Make whybreak keep trials apart in the way that the test's `way` parameter names."""
    from whybreak.trial.workspace.overlay import bubblewrap_can, overlay_works

    if (way == "overlay" and not overlay_works(tmp_path)) or (way == "bind" and not bubblewrap_can([])):
        pytest.skip(f"bubblewrap cannot make the {way} mount here")
    monkeypatch.setenv("WHYBREAK_WORKSPACE", way)
