"""How a capsule spells text.

`<<home>>` and `<<project>>` stand for those folders, and `<<xff>>` for a byte that is no UTF-8. Text that
would read as one of these has its first `<` spelled as a byte.
"""

import re

from whybreak.model.plan import HOME, PROJECT

_NAMES = {HOME: "home", PROJECT: "project"}
_TOKEN = r"<(home|project|x3c|x[89a-f][0-9a-f])>>"
_SPELLED = re.compile(f"<{_TOKEN}")
_TO_SPELL = re.compile(f"{HOME}|{PROJECT}|<(?={_TOKEN})|[\udc80-\udcff]")


def spell(text: str) -> str:
    """`text` has a plan's placeholders, and stray bytes as surrogates."""
    return _TO_SPELL.sub(lambda found: f"<<{_NAMES.get(found[0]) or f'x{ord(found[0]) & 0xFF:02x}'}>>", text)


def unspell(text: str, *, project: str = PROJECT, home: str = HOME) -> str:
    def meaning(found: re.Match[str]) -> str:
        name = found[1]
        return {"home": home, "project": project}.get(name) or bytes.fromhex(name[1:]).decode(
            "ascii", "surrogateescape"
        )

    return _SPELLED.sub(meaning, text)
