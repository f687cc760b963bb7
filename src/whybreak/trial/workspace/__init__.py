"""Give each run the project as it was at the start, and drop what the run writes there."""
