import pytest
from hypothesis import given
from hypothesis import strategies as st

from whybreak.capsules.parts import portable_command
from whybreak.capsules.spelling import spell, unspell
from whybreak.model.plan import HOME, PROJECT

PIECES = [HOME, PROJECT, "<", ">", "<<", ">>", "<<home>>", "<<x3c>>", "<<xff>>", "\udcff", "\udc80", "é", "xff", " "]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_comes_back_from_its_spelling(text):
    spelled = spell(text)
    assert b"\0" not in spelled.encode()
    assert unspell(spelled) == text


@pytest.mark.parametrize(
    ("captured", "replayed"),
    [
        (".venv/bin/pytest -q", "pytest -q"),
        (f"{PROJECT}/venv/bin/python a.py", "python a.py"),
        (f"{HOME}/.nvm/versions/node/v20.1.0/bin/node a.js", "node a.js"),
        ("/opt/homebrew/bin/python3.12 a.py", "python a.py"),
        ("C:\\Python312\\python.exe a.py", "python a.py"),
        ("/tmp/anywhere/python a.py", "python a.py"),
        ("sub/../../anywhere/tool", "tool"),
        ("uv run pytest", "pytest"),
        ("uv run a.py", "python a.py"),
        ("uv run --frozen --extra dev -m pytest -q", "python -m pytest -q"),
        ("uv run --with six pytest", "uv run --with six pytest"),
        ("yarn test -u", "npm run --silent test -- -u"),
        ("pnpm run test -- -u", "npm run --silent test -- -u"),
        ("yarn install", "yarn install"),
        ("./bin/test", "./bin/test"),
        (f"{PROJECT}/bin/test", f"{PROJECT}/bin/test"),
        ("tools/environment/bin/test", "tools/environment/bin/test"),
        ("node_modules/.bin/jest", "node_modules/.bin/jest"),
    ],
)
def test_a_program_of_the_reporters_machine_is_found_among_what_was_rebuilt(captured, replayed):
    assert portable_command(captured.split(), {"test"}) == tuple(replayed.split())
