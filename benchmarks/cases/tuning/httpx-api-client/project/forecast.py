import httpx


def request_for(city):
    with httpx.Client(base_url="https://weather.example.com") as client:
        return client.build_request("GET", "/forecast", params={"city": city})
