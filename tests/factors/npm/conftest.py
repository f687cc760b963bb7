import pytest

from tests.npm_registry import serving


@pytest.fixture
def registry(warm_project):
    with serving(warm_project) as server:
        yield server
