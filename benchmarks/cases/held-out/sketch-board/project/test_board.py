import base64

import pytest

from board import create_app


@pytest.mark.parametrize("side", [32, 400], ids=["icon", "canvas"])
def test_drawing_is_saved(side):
    image = "data:image/bmp;base64," + base64.b64encode(bytes(side * side * 4)).decode()
    response = create_app().test_client().post("/drawings", data={"title": "Boat", "image": image})
    assert response.status_code == 201
