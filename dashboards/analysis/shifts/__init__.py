"""Finds lasting changes of level in a series."""
