"""Plain frozen data. Nothing here imports from the rest of whybreak."""
