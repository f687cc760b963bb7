import pytest

from train import fit


def test_fit_finds_the_slope(tmp_path):
    assert fit([1, 2, 3], [2, 4, 6], tmp_path) == pytest.approx(2)
    assert list(tmp_path.iterdir())
