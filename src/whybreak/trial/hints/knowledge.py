"""What is known of variables and settings before any run."""

import re

_SWITCH = re.compile(
    r"PYTHON(?!_VERSION|_PIP|_SHA|_GET|UNBUFFERED|FAULTHANDLER|DONTWRITE|STARTUP|BREAKPOINT|_HISTORY)\w+"
    r"|NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_\w+|PRESERVE_\w+|ICU_DATA|NO_WARNINGS|PENDING_\w+)|UV_THREADPOOL_SIZE"
    r"|RUBYOPT|PERL(5\w+|IO|_UNICODE|_HASH_SEED)|MAKE(LEVEL|FILES)|GO(FLAGS|DEBUG|MAXPROCS)|RUSTFLAGS"
    r"|_?JAVA_(TOOL_)?OPT\w+|(C|CXX|CPP|LD|MAKE)FLAGS|CC|CXX"
    r"|(DY)?LD_\w+|(OMP|MKL|OPENBLAS|OPENSSL)_\w+|SSL_CERT_\w+|POSIXLY_CORRECT|BASH_ENV|SHELLOPTS|CDPATH|TZ|TZDIR"
    r"|GIT_(DIR|WORK_TREE|INDEX_FILE|CONFIG\w*)"
)
_OWNER = re.compile(
    r"(?P<python>PYTHON)|(?P<node>NODE_)|(?P<another>RUBY|PERL|GO|RUST|_?JAVA|(?:C|CXX|CPP|LD|MAKE)FLAGS|CC$|CXX$)"
)
_HABIT = re.compile(r"TZ=.*|PYTHONHASHSEED=.*|PYTHONIOENCODING=(?i:utf-?8)|NODE_OPTIONS=--max.old.space.size=\d+")
_AMBIENT = re.compile(r"LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME)|PATH|HOME|TMPDIR")
_CONVENTION = re.compile(
    r"(PYTEST|DJANGO|FLASK)_\w+|(NODE|BABEL|RAILS|RACK|APP)_ENV|(?i:(HTTPS?|ALL|NO)_PROXY)|\w+_CA_BUNDLE"
    r"|SOURCE_DATE_EPOCH|CI|GITHUB_ACTIONS|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR_FORCE|DEBUG"
)
_LABEL = re.compile(
    r"(GITHUB|RUNNER|ACTIONS|CI|GITLAB|FF|BUILDKITE|CIRCLE|TRAVIS|JENKINS|BITBUCKET|DRONE|TEAMCITY|AGENT|SYSTEM)_\w+"
    r"|BUILD_(ID|NUMBER|URL|TAG)|JOB_\w+|Image(OS|Version)|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_\w+"
    r"|(XPC|ITERM|TERM|VSCODE|HOMEBREW|NVM|SSH|GPG|FZF|TMUX|KITTY|WT|GNOME|DBUS|XDG_SESSION|KUBERNETES)_\w+|__CF\w+"
    r"|LC_TERMINAL\w*|LS_?COLORS|COLORFGBG|COMMAND_MODE|TMUX|STY|WINDOWID|PS1|PROMPT\w*|HIST\w+|LESS\w*|MAIL"
    r"|PWD|OLDPWD|SHLVL|_|WHYBREAK_\w+"
)
_PERSONAL = re.compile(r"SHELL|USER(NAME)?|LOGNAME|EDITOR|VISUAL|PAGER|BROWSER|(COLOR)?TERM|TERM_PROGRAM\w*")
_TEST_TOOL = re.compile(r"pytest|pluggy|mocha|chai|should|expect|supertest|ava|tape?|(jasmine|jest|vitest|sinon)\w*")
_METADATA = re.compile(
    r"(^|[/_.-])(name|title|(?<![_.-])version|description|summary|authors?|maintainers?|licen[cs]e|keywords|classifiers"
    r"|homepage|repository|readme|copyright|comment|labels|annotations)(/|$)",
    re.IGNORECASE,
)
_COSMETIC = re.compile(
    r"^show|colou?r|verbos|quiet|pretty|progress|theme|editor|pager|statistics|report", re.IGNORECASE
)
_TOPICS = [
    (topic, re.compile(symptom), re.compile(names, re.IGNORECASE))
    for topic, symptom, names in (
        (
            "text encoding",
            r"(?i)unicode|codec|encoding|charmap|locale|Ã|\ufffd",
            r"^LANG|^LC_|locale|utf-?8|encoding|charset",
        ),
        (
            "dates or times",
            r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|\b\d\d?:\d\d\b|(?i:time ?zone|datetime|timestamp)"
            r"|\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* \d",
            r"(^|_)(TZ|date)|zone",
        ),
        (
            "the form of a number",
            r"\d[.,\xa0\u202f]\d{3}\b(?![.,:]?\d| ?m?s\b)|\b\d+,\d\d?\b",
            r"^LANG|^LC_(ALL|NUM|MON)|locale",
        ),
        ("colour codes", r"\\(x1[bB]|u001[bB]|033|e)\[|\[\d+m", r"colou?r|^TERM$"),
        ("a warning", r"Warning\b|(?i:\bwarnings?\b)", r"warn|strict"),
        (
            "an import",
            r"(?i)ModuleNotFound|ImportError|cannot find (module|package)",
            r"(PYTHON|NODE_)\w*PATH|NODE_ENV",
        ),
        ("certificates", r"(?i)certificate|\bssl\b|\btls\b", r"ssl|tls|cert|ca_bundle"),
        ("a connection", r"(?i)proxy|ECONN|connection|getaddrinfo|resolve host", r"proxy|host|port$|url$|endpoint"),
        ("memory", r"(?i)out of memory|heap|MemoryError", r"NODE_OPTIONS|java\w*opt|mem|heap"),
        ("compiling", r"\.(?:[ch]|cc|cpp|rs|go|java):\d|\b(?:gcc|clang|ld):", r"FLAGS$|^CC$|^CXX$"),
        ("a linter's rule", r"\b[A-Z]{1,3}\d{3,4} \w", r"ignore|select|rules|disable|enable"),
        ("a time limit", r"(?i)timed? ?out|deadline", r"timeout|deadline|retr(y|ies)"),
    )
]


def is_switch(name: str) -> bool:
    """Whether it changes how a runtime, compiler or the C library works. These are seldom set without effect."""
    return bool(_SWITCH.fullmatch(name))


def owner_of(switch: str) -> str | None:
    """`python`, `node` or `another` runtime or compiler. None if any program may obey it."""
    return owner.lastgroup if (owner := _OWNER.match(switch)) else None


def is_habit(switch: str, value: str | None) -> bool:
    """Whether machines often differ in it, and seldom with harm."""
    return bool(_HABIT.fullmatch(f"{switch}={value or ''}"))


def is_ambient(name: str) -> bool:
    """Whether the C library or the shell reads it, though it differs between most machines without harm."""
    return bool(_AMBIENT.fullmatch(name))


def is_convention(name: str) -> bool:
    """Whether many libraries look for it. In Python and Node, we would see them do so."""
    return bool(_CONVENTION.fullmatch(name))


def is_label(name: str) -> bool:
    """Whether it only describes a CI job or a terminal session."""
    return bool(_LABEL.fullmatch(name)) and not is_convention(name)


def is_personal(name: str) -> bool:
    """Whether it says who works at which terminal. Tools read these in most runs, and seldom fail for them."""
    return bool(_PERSONAL.fullmatch(name))


def is_test_tool(package: str) -> bool:
    """Whether its job is to run tests, or to check what they expect. It takes a name's letters and digits."""
    return bool(_TEST_TOOL.fullmatch(package))


def is_metadata(pointer: str) -> bool:
    """Whether a setting only describes its project."""
    return bool(_METADATA.search(pointer))


def is_cosmetic(key: str) -> bool:
    """Whether a setting only changes how things are shown."""
    return bool(_COSMETIC.search(key))


def topics_of(error: str) -> list[tuple[str, re.Pattern[str]]]:
    """What an error is about, each with the names of the variables and settings that govern it."""
    return [(topic, names) for topic, symptom, names in _TOPICS if symptom.search(error)]
