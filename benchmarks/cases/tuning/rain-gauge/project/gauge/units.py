"""Conversions."""

MILLIMETRES_PER_TIP = 0.2


def millimetres(tips: int) -> float:
    """Return the rain that this many tips of the bucket stand for."""
    return tips * MILLIMETRES_PER_TIP
