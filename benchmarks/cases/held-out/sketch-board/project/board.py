"""Keep the drawings that the page posts as data addresses."""

import base64

from flask import Flask, request


def create_app():
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 16_000_000
    drawings = {}

    @app.post("/drawings")
    def save():
        _, encoded = request.form["image"].split(",", 1)
        drawings[request.form["title"]] = base64.b64decode(encoded)
        return {"saved": len(drawings)}, 201

    return app
