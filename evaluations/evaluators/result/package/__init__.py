"""Sorts a folder into write-ups, code, data and results."""
