"""A shop's daily report. Its cache is keyed by the local date, but the shop's day is India's."""

import os
from datetime import UTC, datetime, timedelta

ORDER_TIME = datetime(2026, 3, 1, 20, 30, tzinfo=UTC)
OFFSETS = {"Asia/Kolkata": timedelta(hours=5, minutes=30), "UTC": timedelta()}

shop_day = (ORDER_TIME + OFFSETS["Asia/Kolkata"]).date()
report_day = shop_day
if os.environ.get("FEATURE_CACHE") == "1":
    report_day = (ORDER_TIME + OFFSETS[os.environ.get("TZ", "UTC")]).date()

if report_day != shop_day:
    raise AssertionError("cache key is for the wrong day")
print(f"report for {report_day}")
