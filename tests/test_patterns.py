import gc
import importlib
import pkgutil
import re

import whybreak


def repeated_without_return(parsed):
    """What each possessive repeat in a parsed pattern repeats."""
    if isinstance(parsed, tuple) and parsed and parsed[0] is re._parser.POSSESSIVE_REPEAT:
        yield [str(operation) for operation, _ in parsed[1][2]]
    if isinstance(parsed, tuple | list | re._parser.SubPattern):
        for part in parsed:
            yield from repeated_without_return(part)


def test_no_pattern_repeats_a_plain_group_possessively():
    """Debian 12's Python 3.11.2 keeps what a failed round of `(?:ab)*+` consumed. `(?>ab)*+` is right everywhere."""
    names = (module.name for module in pkgutil.walk_packages(whybreak.__path__, "whybreak."))
    values = [
        value for name in names if "__main__" not in name for value in vars(importlib.import_module(name)).values()
    ]
    for _ in range(2):
        values += gc.get_referents(*(value for value in values if not callable(value)))
    patterns = {value for value in values if isinstance(value, re.Pattern)}
    right = [["ATOMIC_GROUP"], ["IN"], ["ANY"], ["LITERAL"], ["NOT_LITERAL"]]
    repeats = [
        (p.pattern, body) for p in patterns for body in repeated_without_return(re._parser.parse(p.pattern, p.flags))
    ]
    assert repeats
    assert [pattern for pattern, body in repeats if body not in right] == []
