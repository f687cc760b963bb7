"""Reports for the renderers to show."""

from pathlib import Path

from hypothesis import strategies as st

from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.report import Cause, Change, Check, Excerpt, NotVaried, OtherFailure, Report, TrialRecord

SAMPLE = Path(__file__).with_name("report-v1.json")

_MARKUP = (
    "<script> </pre> <b> <!-- --> &amp; \" ' ` `` ``` ~~~ | \\ \\| * _ __ ~~ # > - + 1. 2) [a](b) ![a](b) [^1] $x$ "
    "@name #12 GH-3 :smile: www.example.com https://example.com ( ) . : --- a é"
).split()
markup = st.lists(
    st.sampled_from([*_MARKUP, " ", "    ", "\n", "\t", "\x1b[2J", "\u202e"]), min_size=1, max_size=6
).map("".join)


def saying(text):
    """A report with this text wherever a user's text can be."""
    change = Change("env", text, text, text, text, text, (text,), text, text, text, (text,), text)
    return Report(
        status="inconclusive",
        message=text,
        command=(text,),
        causes=(Cause(True, (change,), (text,), (Check(text, bug=1),), reproduce=text, positions=(0,)),) * 2,
        rest=Check(text, passed=1),
        suspects=(change,),
        not_varied=(NotVaried(text, text),),
        other_failures=(OtherFailure((change,), (text,)),),
        matcher=f"contains {text}",
        excerpts=(Excerpt(text, 1, text),),
        notes=(text,),
        where=text,
        repro_path=text,
        varied=(text, text),
        trials=(TrialRecord(Purpose.SEARCH, ((0, 1),), Outcome.BUG),),
    )


def searched(size, trials, positions=()):
    """A report of these (ranges, outcome) trials over V0, V1 and so on."""
    changes = tuple(Change("env", f"V{position}", "0", "1") for position in positions)
    return Report(
        status="found" if changes else "inconclusive",
        differences=size,
        causes=(Cause(True, changes, positions=tuple(positions)),) if changes else (),
        varied=tuple(f"V{position}" for position in range(size)),
        trials=tuple(TrialRecord(Purpose.SEARCH, tuple(ranges), Outcome(outcome)) for ranges, outcome in trials),
    )
