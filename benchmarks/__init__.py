"""`python -m benchmarks [TOPIC...]`. A topic is a module here with a `run()` that prints Markdown tables."""
