import pytest

from tests.sources.env.reading import EXPECTED, SAMPLES, load, values
from whybreak.errors import InputError
from whybreak.model.setup import Unknown

pytestmark = pytest.mark.usefixtures("project")
NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.name not in ("expected.json", ".gitattributes"))
OF_THE_MACHINE = {"HOME", "PATH", "PWD", "OLDPWD", "SHLVL", "LC_ALL", "ComSpec", "ProgramFiles(x86)"}


def text_of(name):
    return (SAMPLES / name).read_bytes().decode("utf-8-sig")


def right_reading(name):
    right = {n: v for n, v in EXPECTED.items() if (name, n) != ("windows-set.txt", "CA_CERT")}
    return right | ({"NPM_TOKEN": Unknown()} if name.endswith(".log") else {})


def read(content, name):
    return {n: v for n, v in values(content, name).items() if n not in OF_THE_MACHINE}


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_is_read_right_and_leaves_no_doubt(name):
    data = (SAMPLES / name).read_bytes()
    assert read(data, name) == right_reading(name)
    setup, dotenv = load(data, name), name.startswith("dotenv")
    assert setup.notes == (f"{name}: PRICE: `$NAME` is compared as it is written.",) * dotenv
    assert setup.parts[0].complete != dotenv


@pytest.mark.parametrize("name", NAMES)
def test_a_form_is_recognised_by_content_alone(name):
    assert read(text_of(name), "anything") == right_reading(name)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(name, encoding):
    text = text_of(name)
    text = text if "\0" in text else text.replace("\r\n", "\n").replace("\n", "\r\n")
    assert read(text.encode(encoding), name) == right_reading(name)
    assert "carriage return" not in str(load(text.encode(encoding), name).notes)


@pytest.mark.parametrize("name", ["printenv.txt", "github-actions.log", "gitlab.log"])
def test_spaces_that_a_terminal_added_to_every_line_are_left_out_with_a_note(name):
    text = text_of(name).replace("\n", "  \n")
    assert read(text, name) == right_reading(name) | {"PADDED": "  x"}
    assert "end in spaces" in str(load(text, name).notes)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "prompt", ["dev@laptop:~/app$ ", "(venv) dev@mac app % ", "[dev@box app]$ ", "$ ", "C:\\app>", "PS C:\\app> "]
)
def test_prompts_around_a_dump_change_nothing(name, prompt):
    assert read(f"{prompt}env\n{text_of(name)}{prompt}\n", name) == right_reading(name)


@pytest.mark.parametrize("name", NAMES)
def test_a_dump_that_is_cut_off_anywhere_is_read_or_refused(name):
    data = (SAMPLES / name).read_bytes()
    for end in range(0, len(data), 23):
        try:
            assert load(data[:end], name).parts
        except InputError as error:
            assert name in str(error)


def test_broken_utf16_is_refused_with_its_encoding_named():
    with pytest.raises(InputError, match="UTF-16"):
        load("A=1\n".encode("utf-16") + b"x", "a.env")


@pytest.mark.parametrize(("name", "megabytes"), [("a.env", 20), ("ci.log", 200)])
def test_a_file_past_its_limit_is_refused(project, name, megabytes):
    with project.write(name, "A=1\n").open("r+b") as file:
        file.truncate(megabytes * 2**20 + 1)
    done = project.run("diff", name, name)
    assert done.returncode == 1
    assert f"limit of {megabytes} MB" in done.stderr
