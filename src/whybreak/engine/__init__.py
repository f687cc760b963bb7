"""Join sources, factors, search and trials into one diagnosis."""
