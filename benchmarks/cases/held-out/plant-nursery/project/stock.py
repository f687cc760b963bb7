"""The nursery's stock of plants."""

from pymongo import UpdateOne


def receive(plants, delivery):
    """Add a delivery, a count for each variety, to the collection."""
    plants.bulk_write(
        [UpdateOne({"_id": variety}, {"$inc": {"count": count}}, upsert=True) for variety, count in delivery.items()]
    )


def in_stock(plants):
    return {plant["_id"]: plant["count"] for plant in plants.find({"count": {"$gt": 0}})}
