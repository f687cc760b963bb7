"""Which names hold a secret, and which values are harmless even so."""

import re
from enum import IntEnum
from functools import lru_cache

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"passw(or)?ds?|passphrase|passcode|(?:\b|db|pg|sql|store|key|user|admin|smtp|mail|ftp|redis|root|ssh|bind|require)"
    r"(pass|pwd|psw|pw)\b"
)
_SECRET = re.compile(
    rf"{_PASSWORD.pattern}|secrets?|token(?!iz|is)s?|credentials?|webhooks?|authorization|masterauth|mnemonic"
    r"|(\b|api|app|access|priv|private|auth|master|license|signing|encryption|secret)keys?\b"
    r"|sess(ion)? ?id\b|seed phrase|(otp|wallet) seed|snmp community|^(bw|op) session"
    r"|\b(auth|bearer|cookies?|creds?|dsn|hmac|jwt|t?otp|pat|pepper|pin|psk|salt|sas|signature|sk)\b"
)
_NO_SECRET = re.compile(
    r"^(max|min|num|no|use) \w+$|\ballow credentials"
    r"|\b(cache|config|expressions|foreign|hot|object|partition|primary|public|ref|routing|shard|sort|taints"
    r"|tolerations|with) keys?\b"
)
_ABOUT_A_SECRET = frozenset(
    """
    age algorithm audience backend backends class count days debug dir disabled domain driver enabled endpoint env
    expiration expires expiry field file format host hours issuer label layout len length level lifetime limit manager
    max method min minutes mode model ms name path policy port prefix provider providers rate region required retries
    rounds samesite scheme scope seconds secure separator serializer server size sock source strategy timeout ttl type
    user username version deserializer
    """.split()
)
_HOLDS_SECRETS = re.compile(r"(secrets|credentials|passwords?|tokens|(api|access) ?keys)$")
PLACEHOLDER = re.compile(r"\$?\{\{ [\w. ]+ \}\}")
"""As a template or a workflow has it."""
_HARMLESS = re.compile(
    r"|[01]|true|false|yes|no|on|off|none|null|enabled|disabled|required|optional|include|omit|same-origin"
    r"|(bearer|basic|token) \$?\{[\w.]+\}|\$\{\w+\}"
    rf"|{PLACEHOLDER.pattern}"
    r"|[\w.~/-]*/[\w.-]+\.(json|pem|key|crt|p12|pfx|jks|txt|ya?ml)",
    re.IGNORECASE,
)
_A_QUANTITY = re.compile(r"\d{1,3}|[\^~v]?\d{1,4}(\.\d{1,4}){1,2}")

_A_COUNT = re.compile(r"[\d_]{1,8}[kKM]?")
_A_JUMBLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s./:_-]{8,}")


class Says(IntEnum):
    """How plainly a name says that it holds a secret."""

    NOTHING = 0
    ABOUT = 1
    """As `TOKEN_TYPE` does, but also `PASSWORD_USER`."""
    MENTIONS = 2
    """As `TOKEN_PROD` does, but also `TOKEN_BUDGET`."""
    SECRET = 3
    PASSWORD = 4


def words_in(name: str) -> list[str]:
    """`noUnusedLocals` has three."""
    return _WORDS.findall(name)


@lru_cache(maxsize=4096)
def says(name: str) -> Says:
    """Of a variable, a flag, or a pointer to a setting."""
    *above, words = [" ".join(some).lower() for step in name.split("/") if (some := words_in(step))] or [""]
    last = words.rpartition(" ")[2]
    if above[-1:] == ["string data"]:
        return Says.SECRET
    if name in ("PWD", "OLDPWD"):
        return Says.NOTHING
    if last in ("url", "uri"):
        return Says.SECRET if "webhook" in words or "secret" in words else Says.NOTHING
    words = _NO_SECRET.sub("-", f"{above[-1].split()[-1]} key" if above and words == "key" else words)
    found = list(_SECRET.finditer(words))
    if last in _ABOUT_A_SECRET or re.fullmatch("(existing|image pull) secrets?", words):
        return Says.ABOUT if found and last not in ("algorithm", "model", "version") else Says.NOTHING
    if found and found[-1].end() == len(words):
        return Says.PASSWORD if _PASSWORD.search(last) else Says.SECRET
    return Says.MENTIONS if found or ("-" not in words and any(map(_HOLDS_SECRETS.search, above))) else Says.NOTHING


def is_secret_value(name: str, value: str) -> bool:
    """A switch, a reference to a variable and the path of a key file are none, whatever their name."""
    level, value = says(name), value.strip("\"' ")
    if not level or _HARMLESS.fullmatch(value):
        return False
    if level is Says.ABOUT:
        return bool(_A_JUMBLE.fullmatch(value))
    may_count = (level is Says.MENTIONS or name.lower().endswith("s")) and not _PASSWORD.search(name.lower())
    return level is Says.PASSWORD or not (_A_QUANTITY.fullmatch(value) or (may_count and _A_COUNT.fullmatch(value)))
