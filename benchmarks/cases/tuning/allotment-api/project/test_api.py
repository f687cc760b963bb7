import pytest

from api import create_app


@pytest.fixture
def client():
    return create_app("fake-secret-for-the-tests-not-real").test_client()


def test_stranger_is_refused(client):
    assert client.get("/plots").status_code == 401


def test_member_sees_plots(client):
    token = client.post("/sessions", json={"member": 17}).json["token"]
    response = client.get("/plots", headers={"Authorization": f"Bearer {token}"})
    assert response.status_code == 200
    assert response.json == {"plots": ["4a", "4b"]}
