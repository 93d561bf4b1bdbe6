"""Reads what an analysis's code does, without running it."""
