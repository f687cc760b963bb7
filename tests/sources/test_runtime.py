import pytest

from whybreak import sources
from whybreak.errors import InputError
from whybreak.sources.document import locate


def read(project, name, content, format=None):
    project.write(name, content)
    return sources.load(locate(name, project.path), format)


@pytest.mark.parametrize(
    ("name", "content", "versions"),
    [
        (".python-version", "3.12\n", {"python": "3.12"}),
        (".python-version", "# for CI\n\n  3.12.1  # pinned\n", {"python": "3.12.1"}),
        (".python-version", "cpython@3.13\n", {"python": "3.13"}),
        (".python-version", "Python 3.11.7\n", {"python": "3.11.7"}),
        (".python-version", "pypy3.10-7.3.12\n", {"python": "pypy3.10-7.3.12"}),
        (".python-version", "$ cat .python-version\n3.12\n$\n", {"python": "3.12"}),
        (".nvmrc", "v20.18.1", {"node": "20.18.1"}),
        (".nvmrc", "lts/iron\n", {"node": "lts/iron"}),
        (".nvmrc", "lts/*\nnpm=10\n", {"node": "lts/*"}),
        (".nvmrc", b"\xef\xbb\xbf20\r\n", {"node": "20"}),
        (".nvmrc", "v20.18.1\r\n".encode("utf-16"), {"node": "20.18.1"}),
        ("old.nvmrc", "18\n", {"node": "18"}),
        (".nvmrc.orig", "18\n", {"node": "18"}),
        (".node-version", "22.5.1\n", {"node": "22.5.1"}),
        (
            ".tool-versions",
            "nodejs 20.18.1 # app\npython\t3.12.1 3.11.7\n\nruby 3.3.0\n",
            {"node": "20.18.1", "python": "3.12.1", "ruby": "3.3.0"},
        ),
        (".tool-versions", "node lts\n", {"node": "lts"}),
    ],
)
def test_a_version_file_is_read_as_people_save_it(project, name, content, versions):
    assert read(project, name, content).parts[0].versions == versions


def test_of_several_pythons_the_first_is_used_and_the_user_is_told(project):
    setup = read(project, ".python-version", "3.12.1\n3.11.7\n")
    assert setup.parts[0].versions == {"python": "3.12.1"}
    assert "The first, 3.12.1, is used" in setup.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (".nvmrc", "# nothing\n", r"\.nvmrc: expected a version"),
        (".nvmrc", "# new\n--registry=x\n", r"\.nvmrc, line 2: expected a version"),
        (".nvmrc", "18\n20\n", "line 2: a second version"),
        (".python-version", b"\x00\x01\xff" * 9, "expected a version"),
        (".python-version", "<<<<<<< HEAD\n3.11\n=======\n3.12\n>>>>>>> main\n", "line 1: .* merge conflict"),
        (".tool-versions", "ruby 3.3.0\npython\n", "line 2: expected a tool and a version"),
        (".tool-versions", "nodejs 18\nnode 20\n", "line 2: node is named twice"),
        pytest.param(".nvmrc", "#" * 2**21, "larger than the limit", id="huge"),
    ],
)
def test_a_file_with_no_clear_version_is_refused_with_its_line(project, name, content, message):
    with pytest.raises(InputError, match=message):
        read(project, name, content)


def test_a_file_of_any_name_is_read_by_its_format_or_as_its_partner(project):
    assert read(project, "old.txt", "18\n", "nvmrc").parts[0].versions == {"node": "18"}
    project.write(".nvmrc", "20\n")
    assert project.json("diff", "old.txt", ".nvmrc")["changes"][0]["good"] == "18"


def test_a_config_file_with_a_like_name_is_no_version_file(project):
    assert read(project, "node-version.json", '{"wanted": 20}').parts[0].kind == "config"
