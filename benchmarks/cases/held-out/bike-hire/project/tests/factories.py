from bike_hire import Ride


def make_ride(minutes=20, electric=False):
    return Ride(minutes, electric)
