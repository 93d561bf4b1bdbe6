"""Decides whether each item is new, a revision or unchanged, and writes its rows."""
