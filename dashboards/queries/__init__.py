"""Chooses runs, and loads them as lists and frames."""
