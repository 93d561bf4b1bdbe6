"""Statistics that set each run against others of its own case."""
