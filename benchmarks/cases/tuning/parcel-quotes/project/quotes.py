"""Postage prices, in pence."""

BANDS = ((1000, 320), (2000, 495), (10000, 850))


def quote(grams, tracer):
    with tracer.start_as_current_span("quote") as span:
        price = next(price for limit, price in BANDS if grams <= limit)
        span.set_attribute("parcel.price", price)
        return price
