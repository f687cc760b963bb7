"""What holds of every candidate, in every format. Independent parsers are the judges."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.factors.config.writers import READERS, pair_of
from whybreak.factors.config.candidates import Candidates
from whybreak.sources.config import read_config
from whybreak.sources.document import Document


def candidates(good, bad, format):
    documents = [Document(label, Path("/"), Path("/", label)) for label in ("good", "bad")]
    for document, text in zip(documents, (good, bad), strict=True):
        vars(document).update(data=text.encode(), size=len(text))
    return Candidates(*(read_config(document, format) for document in documents), "file", checked=False)


def saved(random, text):
    """As another editor would have saved it."""
    text = text.replace("\n", "\r\n") if random.random() < 0.2 else text
    return "\ufeff" + text if random.random() < 0.1 else text


def read(format, data):
    """In a form in which 1 is not true. Only TOML may reorder keys, where it spells a table anew."""
    text = data.decode("utf-8-sig").replace("\r\n", "\n")
    return json.dumps(READERS[format](text), sort_keys=format == "toml")


def with_requirements(mix, chosen):
    by_key = {difference.key: difference for difference in mix.differences}
    keys = [difference.key for difference in chosen]
    for key in keys:
        keys += [other for other in by_key[key].requires if other not in keys]
    return [by_key[key] for key in keys]


def check_candidates(format, random):
    good, bad = (saved(random, text) for text in pair_of(format, random))
    mix = candidates(good, bad, format)
    assert mix.data([]) == good.encode()
    assert read(format, mix.data(mix.differences)) == read(format, bad.encode())
    assert mix.settings.lead_to_the_bad_file()
    assert mix.data([*mix.differences, *mix.held_back]) == bad.encode()
    assert all(difference.change.good != difference.change.bad for difference in mix.differences)
    for _ in range(4):
        chosen = with_requirements(mix, [d for d in mix.differences if random.random() < 0.5])
        read(format, mix.data(chosen))
    if "&" in good + bad:
        return
    for difference in mix.differences:
        if pieces := mix.split(difference):
            every = range(len(pieces.labels))
            assert mix.data([pieces.apply([])]) == good.encode()
            assert read(format, mix.data([pieces.apply(every)])) == read(format, mix.data([difference]))
            read(format, mix.data([pieces.apply([index for index in every if random.random() < 0.5])]))


@pytest.mark.parametrize("format", READERS)
@settings(max_examples=120)
@given(random=st.randoms(use_true_random=True))
def test_none_is_the_good_file_and_all_mean_the_bad_one_and_any_mix_parses(format, random):
    check_candidates(format, random)
