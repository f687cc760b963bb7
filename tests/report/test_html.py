from html.parser import HTMLParser
from typing import get_args

import pytest
from hypothesis import given

import whybreak
from tests.report.reports import SAMPLE, markup, saying, searched
from whybreak.model.report import Report, Status
from whybreak.report import outline, words


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(whybreak.explain(report, "html"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def shape(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.elements]

    def outcomes(self):
        return [attributes["class"] for tag, attributes in self.elements if tag == "tr" and "class" in attributes]


def test_the_page_loads_and_runs_nothing():
    page = Page(SAMPLE)
    assert not [tag for tag, attributes in page.elements if tag == "script" or {"src", "href"} & set(attributes)]
    assert not [text for text in page.texts if "url(" in text or "@import" in text]
    assert any("default-src 'none'" in attributes.get("content", "") for _, attributes in page.elements)


@given(markup)
def test_no_text_adds_an_element_or_an_attribute(text):
    page = Page(saying(text))
    assert page.shape() == Page(saying("x")).shape()
    assert words.printable(text) in page.texts


def test_each_trial_is_a_row_in_the_colour_of_its_outcome():
    trials = [([], "pass"), ([(0, 4)], "bug"), ([(0, 2)], "other"), ([(1, 2)], "unjudged")]
    assert Page(searched(4, trials)).outcomes() == ["pass", "bug", "other", "unjudged"]


def test_a_very_long_search_says_what_it_leaves_out():
    page = Page(searched(5000, [([(0, end)], "pass") for end in range(1000)], [7]))
    assert len(page.outcomes()) == 400
    assert "600 trials not drawn" in page.texts


@pytest.mark.parametrize("status", get_args(Status))
def test_every_status_has_a_title(status):
    assert f" {outline.TITLES[status]}" in Page(Report(status=status)).texts
