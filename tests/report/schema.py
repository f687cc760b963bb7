"""`python -m tests.report.schema > docs/report.schema.json`"""

import json

import msgspec

from whybreak.model.report import VERSION, Report
from whybreak.report.saved import FIXED_KEYS


def schema():
    made = msgspec.json.schema(Report)
    report = made["$defs"]["Report"]
    report["required"] = list(FIXED_KEYS)
    report["properties"]["version"] = {"const": VERSION}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **made}, indent=2)


if __name__ == "__main__":
    print(schema())
