"""Keep out of a capsule what its reader would refuse."""

from typing import TypeVar

import msgspec

from whybreak.capsules.privacy import Private

T = TypeVar("T")


def fitting(value: T, type: object, what: str) -> T:
    """The value, if a field of this type may hold it."""
    try:
        msgspec.json.decode(msgspec.json.encode(value), type=type)
    except (msgspec.ValidationError, UnicodeEncodeError):
        raise Private(f"a capsule cannot hold {what}") from None
    return value
