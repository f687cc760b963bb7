"""Read from a program's output the exceptions that ended it.

A wrapper such as "startup failed" is said of many failures, so each comes with the one at the root of its chain.
"""

import re
from collections.abc import Iterator

_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n((?:[ \t].*\n)+)(\S.*)$", re.MULTILINE)
_LAST_FRAME = re.compile(
    r"^(([ \t]*+)File \".*, line \d.*\n(?:\2 .*\n){0,9})[ \t]*+([\w.]+(?:Error|Exception): .*)$", re.MULTILINE
)
"""Tools that catch an exception print its last frames under a heading of their own, or indented."""
CHAINED = re.compile(r"During handling of the above exception|The above exception was the direct cause")
_GOES_ON = re.compile(rf"(?:\n.*\S){{0,50}}\n\s*\n *(?:{CHAINED.pattern})")
_ASSERT = re.compile(r"^ +(assert\b.*)\n[ ^~\n]*\Z", re.MULTILINE)
_WITH_A_STACK = re.compile(
    r"^(?:Uncaught |Exception in thread \S+ )?((?:[\w.$]*(?:Error|Exception)(?: \[\w+\])?: .*(?=(?:\n.*){0,12}\n\s+at )"
    r"|panic: .*|(?:Syntax|Indentation)Error: .*))$",
    re.MULTILINE,
)
_RUST_PANIC = re.compile(r"^thread '.*panicked at \S+:\n(.+)", re.MULTILINE)
_CAUSE = re.compile(r"^(?:Caused by| +\[cause\]): (.+)$", re.MULTILINE)
_SAID_BY_A_CHILD = re.compile(r"\n(\S.*)")


def in_output(text: str) -> list[str]:
    return [*_of_python(_TRACEBACK, text), *_of_others(text), *panics_in(text)] or list(_of_python(_LAST_FRAME, text))


def panics_in(text: str) -> list[str]:
    return [f"panic: {message}" for message in _RUST_PANIC.findall(text)]


def with_root(error: str, root: str | None) -> str:
    return f"{error} (from {root})" if root and root != error else error


def _line_before(text: str, position: int) -> str:
    """A child process's last words stand just before its parent's complaint."""
    return text[max(position - 2000, 0) : position].rstrip().rpartition("\n")[2]


def _of_python(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    root = None
    for found in pattern.finditer(text):
        error = found[pattern.groups]
        if error == "AssertionError" and (source := _ASSERT.search(found[1][-2000:])):
            error += f": {source[1]}"
        elif error.startswith("subprocess.CalledProcessError") and not root:
            root = _line_before(text, found.start())
        if _GOES_ON.match(text, found.end()):
            root = root or error
        else:
            yield with_root(error, root)
            root = None


def _of_others(text: str) -> Iterator[str]:
    every = list(_WITH_A_STACK.finditer(text))
    for found, end in zip(every, [*(one.start() for one in every[1:]), len(text)], strict=False):
        roots = _CAUSE.findall(text, found.end(), end)
        if found[1].startswith("Error: Command failed"):
            said = _SAID_BY_A_CHILD.match(text, found.end())
            thrown = text.rfind("\nnode:", max(found.start() - 300, 0), found.start())
            roots.append(said[1] if said else _line_before(text, max(thrown, 0)))
        yield with_root(found[1], roots[-1] if roots else None)


def root_in(text: str) -> str | None:
    """The root of the chain that ends the account of one failing test."""
    if CHAINED.search(text):
        first = _TRACEBACK.search(text)
        return first[2] if first else None
    return next(reversed(_CAUSE.findall(text)), None)
