"""The pages on which staff edit the collection."""

from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy

db = SQLAlchemy()


class Exhibit(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    accession_number = db.Column(db.String(20), unique=True, nullable=False)
    title = db.Column(db.String(200))


def create_app(database):
    app = Flask(__name__)
    app.config.update(SQLALCHEMY_DATABASE_URI=database, SECRET_KEY="fake-key-not-real")
    db.init_app(app)
    Admin(app, template_mode="bootstrap4").add_view(ModelView(Exhibit, db.session))
    with app.app_context():
        db.create_all()
    return app
