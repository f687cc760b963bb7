"""A setup that was read from a capsule."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from whybreak.model.setup import Setup

if TYPE_CHECKING:
    from whybreak.model.capsule import Capsule


@dataclass(frozen=True, kw_only=True)
class CapsuleSetup(Setup):
    """Its parts depend on the other side's, so it has none until `capsules.pairing` has seen both."""

    capsule: "Capsule"
    ran: bool = True
    """False where this machine stands in for a capsule, and the run is borrowed from the other side."""
