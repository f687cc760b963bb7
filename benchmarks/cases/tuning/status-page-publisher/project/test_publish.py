from click.testing import CliRunner
from publish import publish


def test_page_lists_each_service(tmp_path):
    page = tmp_path / "index.html"
    assert CliRunner().invoke(publish, [str(page)]).exit_code == 0
    assert "Uploads: degraded since 2025-06-11" in page.read_text()
