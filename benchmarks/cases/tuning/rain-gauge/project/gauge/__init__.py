"""Daily rainfall."""
