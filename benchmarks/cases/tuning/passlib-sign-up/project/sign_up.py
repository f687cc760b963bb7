from email_validator import validate_email
from flask import Flask, request
from passlib.hash import bcrypt

app = Flask(__name__)
app.testing = True
accounts = {}


@app.post("/accounts")
def sign_up():
    address = validate_email(request.json["email"], check_deliverability=False).normalized
    accounts[address] = bcrypt.using(rounds=4).hash(request.json["phrase"])
    return {"email": address}, 201


answer = app.test_client().post("/accounts", json={"email": "dev@example.com", "phrase": "short one"})
assert answer.status_code == 201
