"""Make a capsule, and replay one. `sources.capsule` reads them."""
