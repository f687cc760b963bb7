import pytest

from tests.runtimes import without_managers


@pytest.fixture
def here(warm_project, tmp_path, monkeypatch):
    without_managers(monkeypatch, tmp_path)
    return warm_project
