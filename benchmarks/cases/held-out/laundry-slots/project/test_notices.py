import pytest
from babel.messages import mofile, pofile

from notices import free_notice


@pytest.fixture
def localedir(tmp_path):
    target = tmp_path / "de" / "LC_MESSAGES" / "laundry.mo"
    target.parent.mkdir(parents=True)
    with open("po/de.po", "rb") as source, target.open("wb") as compiled:
        mofile.write_mo(compiled, pofile.read_po(source))
    return tmp_path


@pytest.mark.parametrize(
    ("locale", "notice"),
    [("en_GB.UTF-8", "Machine 3 is free"), ("de_DE.UTF-8", "Maschine 3 ist frei")],
)
def test_free_notice(monkeypatch, localedir, locale, notice):
    monkeypatch.setenv("LC_ALL", locale)
    assert free_notice(3, localedir) == notice
