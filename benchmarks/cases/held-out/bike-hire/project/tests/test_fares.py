from factories import make_ride

from bike_hire import fare


def test_short_ride_is_free():
    assert fare(make_ride()) == 0


def test_electric_ride_pays_from_the_start():
    assert fare(make_ride(electric=True)) == 300
