"""Pages for what is stored: uploads, artifacts, runs and evaluations."""
