"""Measurements whose figures the docs quote. `make bench` runs them."""
