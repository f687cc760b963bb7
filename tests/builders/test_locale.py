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
