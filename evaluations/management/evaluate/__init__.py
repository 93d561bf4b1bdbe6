"""The parts of the `evaluate` command."""
