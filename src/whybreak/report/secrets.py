"""Recognise secrets in a text: by the name before them, by their place, or by their look.

Every repeat in a pattern is bounded or starts at a boundary, so that time is linear in the text's length.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from whybreak.report.secret_names import PLACEHOLDER, Says, is_secret_value, says

Span = tuple[int, int]

_BY_PLACE = [
    (trigger, re.compile(pattern))
    for trigger, pattern in (
        ("private key", r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----\s*+(.*?\S)\s*+(?:-----END|\Z)"),
        ("://", r"://[^\s/:]*+:(?!\d+[/?])([^\s'\"/]+|[^\s'\"@]{1,200})@"),
        ("://", r"\b(?:https?|nats|rediss?)://([^\s/:?@'\"]{6,})(?::(?:x-oauth-basic)?)?@(?![^\s/@]*@)"),
        ("%3a%2f%2f", r"(?i)%3A%2F%2F[\w.-]*%3A([\w.%-]{1,200}?)%40"),
        ("@", r"\w:([^\s@:/]{1,200})@(?!sha\d)(?:tcp\(|[\w.-]+:\d{2,5}\b)"),
        ("@tcp(", r"\w:([^\s@]{1,200})@tcp\("),
        ("jdbc:oracle", r"jdbc:oracle:\w+:\w+/([^\s@]{1,200})@"),
        ("hook", r"https://(?:hooks\.[\w.-]+/\w+/|[\w.-]+/(?:api/)?webhook\w*/)([^\s'\"]+)"),
        ("/bot", r"/bot\d+:([\w-]+)"),
        ("?", r"[?&](?:sig=|code=(?=[\w%-]{10}))([^\s'\"&]+)"),
        ("bearer ", r"\b[Bb]earer (?![a-z]+ [a-z])([\w.~+/=-]{8,})"),
        ("cookie:", r"(?i)\bcookie: *(?=[\w.-]+=)([^\n'\"]+)"),
        ("-u", r"(?:^|\s)(?:-u ?|--user[ =])['\"]?(?!(\w++):\1\b|[\w/]+\.py|\d+:\d+\b)\w[\w.@-]*:([^\s'\"]+)"),
        ("mysql", r"\bmysql\w* [^\n]{0,200}?(?<= )-p([^\s'\"]{3,})"),
        (" -p", r"(?<![\w-])-u ?\w+(?: -\S+){0,4}? -p([^\s'\"]{3,})"),
        (":", r"(?m)^\+?[\w.*-]+:(?:[56]\d{3}|\*):[\w*-]+:[\w*-]+:(\S+)$"),  # .pgpass
        ("stringdata:", r"(?m)^stringData:\n +((?:.+\n(?= ))*.+)"),
        (" -p", r"\b(?:sshpass|login|mongo\w*)(?: \S+){0,8}? -p ?['\"]?([^\s'\"]{3,})"),
        ("sqlcmd", r"sqlcmd(?: \S+){0,8}? -P ?['\"]?([^\s'\"]{3,})"),
        ('"secret"', r'"data":\{([^{}]{1,9999})\},"kind":"Secret"'),
        ('"stringdata"', r'"stringData": ?\{([^{}]{1,9999})\}'),
        (":~1~1", r":~1~1[^\s:@]{0,200}:([^\s@]{1,200})@"),  # an address in a JSON Pointer
        ("redis-cli", r"redis-cli(?: \S+){0,8}? -a ['\"]?([^\s'\"]+)"),
        (" pass:", r"-pass\w* pass:([^\s'\"]+)"),
        ("password ", r"\blogin \S+\s+password (\S+)"),
        (" '", r"\b(?:PASSWORD|(?i:with password|identified by)) '([^'\n]{1,200})'"),
        ("eyj", r"(?<![\w-])(eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*)"),
        (
            "",
            r"(?<![\w-])((?:gh[pousr]_|github_pat_|glpat-|pypi-Ag|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|AIza|SG\."
            r"|(?:sk-|hf_)(?=[a-z_-]*+[A-Z\d]))[\w.-]{16,}|npm_[A-Za-z0-9]{30,}|A[KS]IA[0-9A-Z]{16})",
        ),
    )
]
"""The last group of each is the secret. A pattern is tried only if the text has its trigger, in any case."""

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,80}+)"
_QUOTE = r"""(?P<quote>\\?['"])?"""
_ASSIGNS = r"(?:=>|(?:[:?]|\|\||\?\?)=|=(?!=))"
_STRING_ALONE = r"""(?=b?(?:"[^"\n]++"|'[^'\n]++')[,;]?\r?(?:\n|\Z))"""
"""As a formatter leaves a long value, on the line below its name."""
_FALLS_BACK = ("||", "??", "?:", " or ")
_LABELS = [
    (trigger, re.compile(pattern))
    for trigger, pattern in (
        ("", _NAME + _QUOTE + rf"\]?(?P<sign>(?:: \w{{3,9}})?[ \t]*+{_ASSIGNS}[ \t]*|:(?!:)[ \t]*|\t| +[│|] +)"),
        ("-", r"""(?<![\w.-])(?P<name>--?[\w.-]{2,80}+)(?P<sign> |['"]?(?:,\s++|\n *+- ))(?!['"]?-)"""),
        ("</", r"<(?P<name>[\w.-]{2,80})(?P<sign>>)\s*+(?=[^<\n]{1,500}+\s*+</|<!\[CDATA)"),
        ("</", r'(?:<name>|<key>|name=")(?P<name>[\w.-]{2,80})(?:</\w+|")>\s*+<(?:value|string)(?P<sign>>)'),
        *((sign, _NAME + rf"""(?:['"][\])])?(?P<sign> ?{re.escape(sign)} ?)(?=['"])""") for sign in _FALLS_BACK),
        ("(", r"""\([+\s]{0,80}+['"](?P<name>[\w.-]{2,80})(?P<sign>['"],[+\s]{0,80}+)(?=b?['"])"""),
        ("\n", _NAME + _QUOTE + rf"\]?(?P<sign>(?::| =(?: \()?)\r?\n[+ \t]++){_STRING_ALONE}"),
        (" ", r"(?m)^[+ \t]*+(?P<name>\w[\w.-]{1,79}+)(?P<sign> ++)(?=\S++$)"),
        ("env ", r"\bENV (?P<name>\w{2,80})(?P<sign> )"),
        (
            "value",
            r"""(?i)\b(?:name|key)['"]?[:=] ?['"]?(?P<name>[\w.-]{2,80}+)['"]?[\s,]++['"]?value['"]?(?P<sign>[:=] ?)""",
        ),
    )
]
"""Each ends where the value of its name begins."""
_NEXT = r"""[ \t]*+['"]?[\w .-]{1,40}['"]?(?:=|: )"""
_VALUE = re.compile(
    r"""`([^`\n]{1,4000})`(?![^\s,;)}])"""
    r"""|(?:b|rb?|f)?(?:\\"(.{1,4000}?)\\"|"((?:[^"\\\n]|\\.){1,4000})"|'((?:[^'\\\n]|\\.){1,4000})')"""
    r"|<!\[CDATA\[(.{1,500}?)\]\]>"
    r"|[|>][+-]?\n(?P<indent>[ \t]++)(.+(?:\n(?P=indent).+)*)"
    r"""|(?P<list>[\[(]\s*+b?['"][^\])]{1,4000})|\[(?=[^\]\n,]{1,200}, )([^\]\n]{1,1000})"""
    r"|(?i:(?:bearer|basic|token|digest|apikey|bot)(?: |%20))?"
    rf"""['"]?(?P<bare>(?:(?!</)[^\s'"&;,]|[&;,](?![\s'"]|$|{_NEXT})){{1,1000}})"""
)
_MORE_WORDS = re.compile(r"(?: (?![#-]|[\w.-]+[=:])[^\s;,]+){0,30}")
_QUOTED = re.compile(r"""(['"])(.+?)\1""")
_EXPRESSION = re.compile(
    r"(?:[a-z_][A-Za-z_]*\.)*[A-Za-z_]{3,}[(\[](?:[a-z_.]*[)\]]*:?$|\)|[a-z_]+=)"
    r"|[a-z_]+[._][a-z_.]+[(\[]|[(\[][a-z_.]{3,}[(,]|(?:self|this|cls|request|req|os|process|settings|config|args|options)\.[A-Za-z_]"
    r"|(?:lambda|None|null|undefined|await|new|str|string|bytes|int|bool)[):]*$|[(\[{][a-z_]*[)\]}]*$"
)
_NOT_A_SETTING = re.compile(r"^PASS$|(?:Error|Exception|Warning|\.(?:py|[jt]sx?|go|rb|rs|java|c|sh))$")
_KEY_AS_A_LABEL = re.compile(r'" value=|KeyRef"?:|\b(?:operator|effect)"?:')
"""Near these, a key names something: in XML settings, and in Kubernetes' references and selectors."""
_EVERYDAY = frozenset("auth authorization cookie jwt key keys pass pin signature".split())
_GOES_ON = frozenset("too must not is cannot should does may has expected missing".split())
"""After a name and a colon, these begin a complaint."""
_PLAIN = re.compile(r"(?:[A-Za-z][a-z]*|[A-Z_]+|\d{1,3})[.:)\]]*")
_NAME_OF_A_FIELD = re.compile(rf"{_PLAIN.pattern}|[a-z_]{{1,30}}(?:_(?:ids?|name|type|at|date|count|url)|Id|Name)")
_CANDIDATE = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_NAMES_A_HASH = re.compile(
    r"(?i)sha(?![a-z])|commit|rev(ision)?\b|hash|digest|checksum|integrity|ref\b|etag|\btag\W{1,4}$|\w/[\w.-]+@$"
)
_IN_WORDS = re.compile(r"Test[A-Z][a-z]*[A-Z]\w*|(?>[a-z]*\d*[a-z]*[_-]){3,}[a-z]*+\d*+[a-z]*+")
_MADE_UP_FOLDER = re.compile(r"(?:/nix/store|/var/folders/\w\w|/packages/\w\w/\w\w)/$")


def names_a_secret(name: str) -> bool:
    """Whether a variable, flag or setting of this name may hold a secret."""
    return says(name) > Says.ABOUT


def spans(text: str, name: str = "") -> Iterator[Span]:
    """Where secrets stand in a text. `name` is that of the variable or setting that holds it.

    Without one, the text may be prose or source code, which speak of tokens and keys without giving any.
    """
    lower = text.lower()
    for trigger, pattern in _BY_PLACE:
        if trigger in lower:
            yield from (match.span(pattern.groups) for match in pattern.finditer(text))
    for trigger, pattern in _LABELS:
        covered = 0
        for label in pattern.finditer(text) if trigger in lower else ():
            if label.start() >= covered and says(label["name"]):
                for span in _after(label, is_setting=bool(name)):
                    covered = span[1]
                    yield span
    yield from _random_words(text, name)


def _after(label: re.Match[str], *, is_setting: bool) -> Iterator[Span]:
    """The secrets in the value that follows a secret's name."""
    text, name, sign = label.string, label["name"], label["sign"]
    before = text[max(label.start() - 2, 0) : label.start()]
    value = _VALUE.match(text, label.end())
    if not value or (sign[0] in ": " and "=" not in sign and not is_setting and _NOT_A_SETTING.search(name)):
        return
    if name == "key" and _KEY_AS_A_LABEL.search(text, max(label.start() - 80, 0), value.end() + 40):
        return
    start, end = value.span(value.lastindex or 0)
    if value["list"]:
        yield from (item.span(2) for item in _QUOTED.finditer(text, start, end))
        return
    if (
        name in ("key", "keys")
        and not is_setting
        and before[-1:] not in ("?", "&")
        and _NAME_OF_A_FIELD.fullmatch(text, start, end)
    ):
        return
    if value["bare"]:
        if name.endswith("Ref") or PLACEHOLDER.match(text, start, start + 200):
            return
        if _only_speaks_of_one(label, value["bare"], before) if not is_setting else value["bare"] == "{":
            return
        if before.endswith(";") or (is_setting and name[0] != "-" and sign[-1] in " \t>"):
            end = (_MORE_WORDS.match(text, end) or value).end()
        end = start + len(text[start:end].rstrip(")]}") or text[start:end])
    if is_secret_value(name, text[start:end]) and is_secret_value(name, value[0]):
        yield start, end


def _only_speaks_of_one(label: re.Match[str], word: str, before: str) -> bool:
    """As in `token = next_token()`, `invalid token: expired` or `test_password: FAILED`."""
    name, sign = label["name"], label["sign"]
    if name[0] == "-":
        return says(name) < Says.SECRET and bool("/" in word or _PLAIN.fullmatch(word))
    if name.startswith(("self.", "this.")) or word.rstrip(")").rpartition(".")[2] == name:
        return True
    if _EXPRESSION.match(word) or (name in ("key", "keys") and before.endswith(("(", ", ", "["))):
        return True
    if "=" in sign or label.groupdict().get("quote"):
        return name.lower() in _EVERYDAY and word.isdigit() and len(word) < 4
    if before == "::" or (sign == ":" and re.match(r"/|\d+\b", word)):
        return True
    in_a_sentence = name.isalpha() and before[:1].isalpha() and before[1:] == " " and says(name) < Says.PASSWORD
    in_a_sentence |= not sign.strip(" ") and not name.isupper()
    in_a_sentence |= word in _GOES_ON
    in_a_sentence |= name.startswith(("test_", "Test"))
    has_a_scheme = not label.string.startswith(word, label.end())
    return bool(_PLAIN.fullmatch(word)) and not has_a_scheme and (in_a_sentence or name.lower() in _EVERYDAY)


def _random_words(text: str, name: str) -> Iterator[Span]:
    for match in _CANDIDATE.finditer(text):
        start, word = match.start(), match[0]
        context = f"{name} {text[max(start - 24, 0) : start]}"
        if re.fullmatch(r"[0-9a-f]+|sha\d+-.*", word) and _NAMES_A_HASH.search(context):
            continue
        if word[0] != "/" and text[start - 1 : start] != "." and looks_random(word):
            yield match.span()
            continue
        for part in re.finditer(r"[^/]{20,}", word):
            is_a_folder = _MADE_UP_FOLDER.search(word, max(part.start() - 16, 0), part.start())
            if (part[0] != word or start) and not is_a_folder and looks_random(part[0]):
                yield start + part.start(), start + part.end()


def looks_random(word: str) -> bool:
    """Random text switches between digits, capitals and small letters far more often than names do."""
    kinds = ["d" if c.isdigit() else "U" if c.isupper() else "l" if c.islower() else "" for c in word]
    switches = sum(bool(a and b) and a != b and a + b != "Ul" for a, b in pairwise(kinds))
    rich = len(word) >= 32 and {"d", "U", "l"} <= set(kinds)
    return switches >= len(word) * (0.19 if rich else 0.25) and not _IN_WORDS.fullmatch(word)
