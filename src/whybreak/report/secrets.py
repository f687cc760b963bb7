"""Recognise secrets: by the name that holds them, by their place in a text, or by their look."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_INSIDE = re.compile(
    r"passw(or)?d|passphrase|passcode|secret|token(?!s|iz|is)|(api|access|private|auth|master|license)key"
    r"|credential|webhook|authorization|sshpass|(db|pg|sql|store|key|user|admin|smtp|root|require)(pass$|pwd)"
    r"|masterauth"
)
_SECRET_WORDS = frozenset(
    """
    auth bearer cookie cookies creds dsn hmac jwt key keys otp pass pat pepper pin pw pwd salt sessionid signature
    """.split()
)
_HARMLESS_KEYS = frozenset(
    """
    cache foreign gpg hot object partition primary public routing shard sort
    """.split()
)
_ABOUT_A_SECRET = frozenset(
    """
    age algorithm audience backend backends count days dir disabled domain driver enabled endpoint env expiration
    expires expiry field file format host hours issuer label layout len length level lifetime limit max method min
    minutes mode ms name path policy port prefix provider rate region required retries rounds samesite scheme scope
    seconds secure size sock source strategy timeout ttl type user username version
    """.split()
)
_SWITCHES = frozenset(
    """
    0 1 true false yes no on off none null enabled disabled required optional
    """.split()
)
_NAMES_A_HASH = re.compile(r"sha|commit|rev(ision)?\b|hash|digest|checksum|integrity|ref\b|etag", re.IGNORECASE)

_IN_CONTEXT = [
    (trigger, re.compile(pattern))
    for trigger, pattern in (
        ("PRIVATE KEY", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*(.+?)\s*(?:-----END|\Z)"),
        ("://", r"://[^\s/:@]*:([^\s'\"/]+|(?!\d+/)[^\s'\"@]{1,200})@"),
        ("http", r"\b(?:git\+)?https?://([^\s/:@'\"]{6,})(?::(?:x-oauth-basic)?)?@"),
        ("@tcp(", r"\w:([^\s@]{1,200})@tcp\("),
        ("hook", r"https://(?:hooks\.[\w.-]+/\w+/|[\w.-]+/(?:api/)?webhook\w*/)([^\s'\"]+)"),
        (
            "uthorization",
            r"(?i)authorization['\"]?\s*[:=]\s*['\"]?(?:(?:bearer|basic|token|digest)(?: |%20))?([^\s'\",]+)",
        ),
        ("earer ", r"\b[Bb]earer ([\w.~+/=-]{8,})"),
        ("ookie:", r"(?i)\bcookie: *([^\n'\"]+)"),
        ("-u", r"(?:^|\s)(?:-u|--user)[ =]['\"]?[A-Za-z][^\s:]*:([^\s'\"]+)"),
        ("mysql", r"\bmysql\w* [^\n]{0,200}?(?<= )-p([^\s'\"]{3,})"),
        ("eyJ", r"(?<![\w-])(eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*)"),
        (
            "",
            r"\b((?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-Ag|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|sk-|hf_|AIza|SG\.)"
            r"(?<!npm_)[\w.-]{16,}|npm_[A-Za-z0-9]{30,}|A[KS]IA[0-9A-Z]{16})",
        ),
    )
]
_ASSIGNED = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{2,80})(?:(?P<quote>\\?['"]?)\]?(?P<sign> ?= ?|: ?)|(?P<flag> ))"""
    r"""(?=(?:\\?"(?P<double>[^"\n]{1,4000}?)\\?"|'(?P<single>[^'\n]{1,4000})'|(?P<bare>[^\s'"&;,]{1,4000})))"""
)
_EXPRESSION = re.compile(
    r"(?:[a-z_][A-Za-z_]*\.)*[A-Za-z_]{3,}[(\[](?:[a-z_.]*[)\]]*:?$|\))"
    r"|(?:self|this|cls|request|req|os|process|settings|config|args|options)\.[A-Za-z_]"
    r"|(?:lambda|None|null|undefined|await|new|str|string|bytes|int|bool)[):]*$"
)
_CANDIDATE = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    """Whether a variable, flag or setting of this name holds a secret. Only a pointer's last step counts."""
    steps = [step for step in name.split("/") if step and not step.isdigit()] or [""]
    words = [word.lower() for word in _WORDS.findall(steps[-1])]
    if not words or name in ("PWD", "OLDPWD") or (words[-1] in _ABOUT_A_SECRET and len(words) > 1):
        return False
    if words[-1] in ("url", "uri"):
        return "webhook" in words or "secret" in words
    if words[0] in ("max", "min", "num") or ("key" in words and _HARMLESS_KEYS.intersection(words)):
        return False
    if steps[:-1] and steps[-2].lower() in ("secrets", "credentials", "passwords", "tokens", "stringdata"):
        return True
    return bool(_SECRET_WORDS.intersection(words) or _SECRET_INSIDE.search("".join(words)))


def is_secret_value(name: str, value: str) -> bool:
    return names_a_secret(name) and value.strip("\"' ").lower() not in _SWITCHES and bool(value.strip("\"' "))


def looks_random(word: str) -> bool:
    """Random text switches between digits, capitals and small letters far more often than names do."""
    kinds = ["d" if c.isdigit() else "U" if c.isupper() else "l" if c.islower() else "" for c in word]
    switches = sum(bool(a and b) and a != b and a + b != "Ul" for a, b in pairwise(kinds))
    rich = len(word) >= 32 and {"d", "U", "l"} <= set(kinds)
    return switches >= len(word) * (0.19 if rich else 0.25)


def _is_code(assigned: re.Match[str]) -> bool:
    """Source code has names such as `token` too, but what it assigns to them is an expression or a type."""
    argument = assigned.string[max(assigned.start() - 2, 0) : assigned.start()].endswith(("(", ", "))
    return bool(_EXPRESSION.match(assigned["bare"])) or (argument and assigned["name"] in ("key", "keys"))


def spans(text: str, name: str = "") -> Iterator[tuple[int, int]]:
    """Where secrets stand in a text. `name` is that of the variable or setting that holds the text."""
    for trigger, pattern in _IN_CONTEXT:
        if trigger in text or trigger.upper() in text:
            yield from (match.span(1) for match in pattern.finditer(text))
    for match in _ASSIGNED.finditer(text):
        label, group = match["name"], match.lastgroup or ""
        if match["flag"] and (not label.startswith("--") or match[group].startswith("-")):
            continue
        prose = match["sign"] and match["sign"].startswith(":") and not match["quote"]
        if prose and (
            label.endswith(("Error", "Exception", "Warning", ".py", ".js", ".ts"))
            or label.lower() in ("key", "keys", "pass", "authorization")
        ):
            continue
        if prose and (match["sign"] == ":" and match[group][0] in ":/0123456789"):
            continue
        if group == "bare" and not match["flag"] and _is_code(match):
            continue
        if (is_secret_value(label, match[group]) or label == "sig") and match[group].lower() not in ("bearer", "basic"):
            yield match.span(group)
    for match in _CANDIDATE.finditer(text):
        start, word = match.start(), match[0]
        if _NAMES_A_HASH.search(name or text[max(start - 24, 0) : start]) and re.fullmatch(
            r"[0-9a-f]+|sha\d+-.*", word
        ):
            continue
        if word[0] != "/" and text[start - 1 : start] != "." and looks_random(word):
            yield match.span()
        else:
            parts = re.finditer(r"[^/]{20,}", word)
            yield from (
                (start + p.start(), start + p.end()) for p in parts if p[0] != word or start if looks_random(p[0])
            )
