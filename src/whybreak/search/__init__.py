"""Choose the next trials, and decide when the answer holds. Pure: no I/O, clock or printing."""

from whybreak.search.answer import Answer, Ending, Finding, Rigour
from whybreak.search.asking import Search
from whybreak.search.boundary import BoundarySearch
from whybreak.search.causes import CauseSearch
from whybreak.search.ledger import Trial, indices_of, mask_of

__all__ = [
    "Answer",
    "BoundarySearch",
    "CauseSearch",
    "Ending",
    "Finding",
    "Rigour",
    "Search",
    "Trial",
    "indices_of",
    "mask_of",
]
