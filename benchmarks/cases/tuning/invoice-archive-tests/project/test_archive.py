import pytest
from archive import Archive
from moto import mock_aws


@pytest.fixture
def archive():
    with mock_aws():
        archive = Archive("invoices")
        archive.client.create_bucket(Bucket="invoices")
        yield archive


def test_round_trip(archive):
    invoice = {"year": 2025, "number": 41, "total": "120.50"}
    assert archive.load(archive.store(invoice)) == invoice
