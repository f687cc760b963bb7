import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from quotes import quote


@pytest.fixture
def exporter():
    return InMemorySpanExporter()


@pytest.fixture
def tracer(exporter):
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider.get_tracer("quotes")


def test_price(tracer):
    assert quote(1500, tracer) == 495


def test_price_is_recorded(tracer, exporter):
    quote(400, tracer)
    assert exporter.get_finished_spans()[0].attributes["parcel.price"] == 320
