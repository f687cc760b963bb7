import mongomock
import pytest

from stock import in_stock, receive


@pytest.fixture
def plants():
    collection = mongomock.MongoClient().nursery.plants
    collection.insert_many([{"_id": "thyme", "count": 4}, {"_id": "sage", "count": 0}])
    return collection


def test_sold_out_plants_are_hidden(plants):
    assert in_stock(plants) == {"thyme": 4}


def test_delivery_adds_to_stock(plants):
    receive(plants, {"thyme": 6, "mint": 12})
    assert in_stock(plants) == {"thyme": 10, "mint": 12}
