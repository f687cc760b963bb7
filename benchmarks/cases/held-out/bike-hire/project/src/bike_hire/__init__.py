"""Fares for hired bikes."""

from dataclasses import dataclass


@dataclass
class Ride:
    minutes: int
    electric: bool


def fare(ride):
    """The fare in pence. The first half hour of a plain bike is free."""
    return ride.minutes * 15 if ride.electric else max(ride.minutes - 30, 0) * 5
