"""One trial: its workspace, its output, the judge, and the hints and cache that save runs."""
