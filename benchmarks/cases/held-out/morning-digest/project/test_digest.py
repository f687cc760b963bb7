from pathlib import Path

from digest import entry


def test_entry_keeps_the_article_only():
    text = entry(Path("saved/bridge.html").read_text(encoding="utf-8"))
    assert text.startswith("## The footbridge opens again")
    assert "eight months of repairs" in text
    assert "Sport" not in text
