from datetime import date

import pytest

from whybreak.factors.runtime.aliases import number_of


@pytest.fixture(autouse=True)
def nvm(tmp_path, monkeypatch):
    monkeypatch.setenv("NVM_DIR", str(tmp_path))
    (tmp_path / "alias").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("name", "text", "number"),
    [
        ("node", "lts/iron", "20"),
        ("node", "lts/Hydrogen", "18"),
        ("node", "lts-jod", "22"),
        ("node", "20.x", "20"),
        ("node", "latest:18", "18"),
        ("python", "3.12-dev", "3.12"),
        ("python", "==3.12.*", "3.12"),
        ("python", "3.13t", "3.13t"),
        ("python", "3.14.0rc1", "3.14.0rc1"),
    ],
)
def test_an_alias_stands_for_a_number(name, text, number):
    assert str(number_of(name, text)) == number


@pytest.mark.parametrize(
    ("text", "today", "number"),
    [
        ("lts/*", date(2024, 10, 1), "20"),
        ("lts/*", date(2024, 11, 1), "22"),
        ("lts/-1", date(2027, 1, 4), "24"),
        ("lts", date(2028, 12, 1), "28"),
    ],
)
def test_the_newest_lts_line_follows_the_calendar(text, today, number):
    assert str(number_of("node", text, today)) == number


def test_the_users_own_nvm_aliases_are_followed_and_never_lead_out_of_their_folder(nvm):
    (nvm / "alias/default").write_text("lts/iron\n")
    (nvm / "outside").write_text("18\n")
    assert str(number_of("node", "default")) == "20"
    assert number_of("node", "../outside") is None
    assert number_of("node", str(nvm / "outside")) is None
