from slugs import slug


def test_words_are_joined():
    assert slug("Main  Page") == "main-page"
