from fastapi.testclient import TestClient
from library import app


def test_a_book_is_found():
    assert TestClient(app).get("/books/7").json() == {"number": 7, "on_loan": False}
