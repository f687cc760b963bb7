import os
import subprocess

import pytest

from tests.project import causes, needs
from whybreak import system
from whybreak.builders import locale

pytestmark = [
    needs("localedef"),
    pytest.mark.skipif(not os.path.exists("/usr/share/i18n/locales/de_AT"), reason="needs locale sources"),
]
APP = "import locale\nlocale.setlocale(locale.LC_ALL, '')\nassert locale.str(1.5) == '1.5'"


def test_a_locale_that_is_not_installed_is_built_and_can_be_the_cause(warm_project):
    names = ("de_AT", "de_BE", "de_LU", "fi_FI")
    missing = next(name for name in names if not system.has_locale(name))
    setups = warm_project.setups({"LC_ALL": "C"}, {"LC_ALL": missing}, noise=2)
    report = warm_project.bisect(*setups, "--", *warm_project.script(APP))
    assert causes(report) == [["LC_ALL"]]
    assert "AssertionError" in report["failure"][0]
    assert f"{missing} is not installed, so it was built" in " ".join(report["notes"])
    again = subprocess.run(["bash", "-c", report["causes"][0]["reproduce"]], capture_output=True, text=True)
    assert "AssertionError" in again.stderr


@pytest.mark.parametrize("name", ["xx_XX.UTF-8", "de_DE.nonsense", "../../de_DE"])
def test_a_locale_that_cannot_be_built_is_named_in_the_report(project, name):
    report = project.bisect(*project.setups(bad={"LANG": name}, noise=0), "--", "true")
    assert f"The locale {name} is not installed and cannot be built here, so it acts as C." in report["notes"]


@pytest.mark.parametrize(("name", "charmap"), [("de_DE.utf8", "UTF-8"), ("de_DE@euro", "ISO-8859-15")])
def test_a_locale_is_built_with_the_codeset_that_its_name_means(warm_project, name, charmap):
    assert locale.build(name)
    environment = {"PATH": os.defpath, "LC_ALL": name, "LOCPATH": str(locale.folder())}
    assert subprocess.check_output(["locale", "charmap"], env=environment, text=True).strip() == charmap


GERMAN = [{"LANG": "de_DE.UTF-8"}, {"LC_ALL": "de_DE.UTF-8"}, {"LANG": "en_GB.UTF-8", "LANGUAGE": "de"}]
translated = pytest.mark.skipif(not os.path.exists("/usr/share/locale/de/LC_MESSAGES/libc.mo"), reason="needs German")


@translated
@pytest.mark.parametrize("german", GERMAN)
@pytest.mark.parametrize("side", ["good", "bad"])
def test_the_language_of_an_error_is_not_blamed(warm_project, german, side):
    sides = {"good": {"LANG": "C.UTF-8", "INPUT": "good.env"}, "bad": {"LANG": "C.UTF-8", "INPUT": "gone.txt"}}
    sides[side] |= german
    report = warm_project.bisect(*warm_project.setups(**sides, noise=2), "--", "sh", "-c", 'cat "$INPUT"')
    assert causes(report) == [["INPUT"]]
    assert ("nicht gefunden" in report["failure"][0]) == (side == "bad")
    assert not report["other_failures"]
    assert len(report["trials"]) == report["runs"]["total"]


@translated
def test_a_locale_that_both_translates_and_breaks_is_still_a_member(warm_project):
    setups = warm_project.setups({"LC_ALL": "C", "Z": "0"}, {"LC_ALL": "de_DE.UTF-8", "Z": "1"}, noise=0)
    script = '[ $Z = 0 ] || if [ "$(locale decimal_point)" = , ]; then cat gone.txt; else cat .; fi'
    assert causes(warm_project.bisect(*setups, "--", "sh", "-c", script)) == [["LC_ALL", "Z"]]
