"""A stand-in for the video recorder, for the smoke test."""

ACCOUNTS = {"viewer": "fake-password-not-real"}


class SignInError(Exception):
    pass


def cameras(account, password):
    if ACCOUNTS.get(account) != password:
        raise SignInError("401: wrong name or password")
    return ["gate", "yard", "dock", "office"]
