"""`export -p` and `declare -x`, as bash, dash and zsh write them. The quoting is undone here; no shell runs."""

import re

from whybreak.errors import InputError
from whybreak.model.env import Omission
from whybreak.sources.env.reading import Reading, is_whole
from whybreak.sources.env.text import PROMPT

_OMITS = Omission(r"(?![A-Za-z_][A-Za-z0-9_]*$).*", "`export -p` does not list functions or such names")
_PIECE = r"""\$'(?>[^'\\]|\\M-\\C-.|\\[CM]-.|\\.)*+'|'[^']*'|"(?>[^"\\]|\\.)*+"|\\.|[^\s'"\\$()]+|\$"""
_WORD = rf"(?>{_PIECE})*+"
_PIECES = re.compile(_PIECE, re.DOTALL)
_WORDS = re.compile(rf"(?>{_PIECE})++", re.DOTALL)
_STATEMENT = re.compile(
    rf"""\s*(?:declare|typeset|export)(?P<flags>(?:\ -[\w-]+(?:\ \d+)?)*)\ (?P<name>[^\s=]+)(?:
        \ [^\s=]+=\((?P<tied>(?>\ {_WORD})*+)\)(?:\ (?P<joiner>{_WORD}))?  # zsh: export -T PATH path=( /a /b )
      | =\((?>{_PIECE}|\ )*+\)                                             # an array, which no program inherits
      | =(?P<value>{_WORD})
    )?[\ \t]*(?:\n|\Z)""",
    re.DOTALL | re.VERBOSE,
)
START = re.compile(r"^[ \t]*(?:declare -\w+|typeset -\w+|export) \S", re.MULTILINE)
_BY_A_SHELL = re.compile(r"^[ \t]*(?:(?:declare|typeset) -\w*x|export -\w*T|export PWD=['\"]?/)", re.MULTILINE)
_ESCAPE = re.compile(
    rb"\\(?:(M-)(?:\\(C-))?|(C-))((?<=M-)\\[nt]|.)|\\([0-7]{1,3})|\\x([0-9a-fA-F]{1,2})|\\(.)", re.DOTALL
)
_LETTERS = dict(zip(b"abEefnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def recognises(text: str) -> bool:
    """A dotenv file may export too, but it does not state PWD. A script has more than such statements."""
    if not _BY_A_SHELL.search(text) or not (start := START.search(text)):
        return False
    above = text[: start.start()].strip()
    return above.count("\n") < 3 and not above.startswith("#") and "=" not in above


def scan(text: str, position: int) -> tuple[Reading, int]:
    """The statements from a position on, and where they end."""
    reading = Reading({}, omits=_OMITS)
    while found := _STATEMENT.match(text, position):
        position = found.end()
        if found[0].lstrip().startswith(("declare", "typeset")) and "x" not in found["flags"]:
            continue
        if found["tied"] is not None:
            joiner = _unquoted(found["joiner"] or ":")
            reading.values[found["name"]] = joiner.join(map(_unquoted, _WORDS.findall(found["tied"])))
        elif found["value"] is not None:
            reading.values[found["name"]] = _unquoted(found["value"])
    reading.complete = "PWD" in reading.values or is_whole(reading.values)
    return reading, position


def read(text: str, label: str) -> Reading:
    start = START.search(text)
    reading, end = scan(text, start.start() if start else 0)
    rest = text[end:].lstrip()
    if rest and not PROMPT.match(rest.partition("\n")[0]):
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise InputError(f"{label}, line {line}: expected what `export -p` writes. Is a quote left open?")
    if any("\0" in value for value in reading.values.values() if isinstance(value, str)):
        raise InputError(f"{label}: a variable cannot hold a NUL.")
    return reading


def _unquoted(word: str) -> str:
    return "".join(map(_unquoted_piece, _PIECES.findall(word)))


def _unquoted_piece(piece: str) -> str:
    if piece.startswith("$'"):
        return _ESCAPE.sub(_byte, piece[2:-1].encode("utf-8", "surrogateescape")).decode("utf-8", "surrogateescape")
    if piece[0] == '"':
        return re.sub(r'\\([$`"\\])', r"\1", piece[1:-1])
    return piece[1:-1] if piece[0] == "'" else piece.removeprefix("\\")


def _byte(escape: re.Match[bytes]) -> bytes:
    """bash spells a byte in octal. zsh spells it as a key: `\\M-` sets the top bit, and `\\C-` flips the next."""
    meta, meta_control, control, key, octal, hexadecimal, letter = escape.groups()
    if key:
        code = _LETTERS[key[1]] if len(key) > 1 else key[0]
        return bytes([(code ^ 0x40 if control or meta_control else code) | (0x80 if meta else 0)])
    if letter:
        return bytes([_LETTERS[letter[0]]]) if letter[0] in _LETTERS else escape[0]
    return bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])
