from fastapi import FastAPI

app = FastAPI()


@app.get("/books/{number}")
def book(number: int):
    return {"number": number, "on_loan": False}
