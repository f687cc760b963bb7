import pytest

from tickets import Desk


@pytest.fixture
async def desk():
    desk = Desk()
    yield desk
    await desk.close()


@pytest.mark.asyncio
async def test_urgent_ticket_comes_first(desk):
    await desk.submit("New mouse")
    await desk.submit("Server room is flooded", priority=1)
    assert await desk.take() == "Server room is flooded"
