"""Which plots a member of the allotment society rents."""

from flask import Flask, request
from flask_cors import CORS
from flask_jwt_extended import JWTManager, create_access_token, get_jwt_identity, jwt_required

PLOTS = {17: ["4a", "4b"]}


def create_app(secret):
    app = Flask(__name__)
    app.config["JWT_SECRET_KEY"] = secret
    CORS(app)
    JWTManager(app)

    @app.post("/sessions")
    def sign_in():
        return {"token": create_access_token(identity=request.json["member"])}

    @app.get("/plots")
    @jwt_required()
    def plots():
        return {"plots": PLOTS[get_jwt_identity()]}

    return app
