"""Open each page once."""

import sys

from office import create_app

client = create_app("sqlite://").test_client()
for page in ("/admin/", "/admin/exhibit/", "/admin/exhibit/new/"):
    status = client.get(page).status_code
    if status != 200:
        sys.exit(f"{page} answered {status}")
