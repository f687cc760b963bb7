import os

import pytest
from hypothesis import settings

from tests.project import Project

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
