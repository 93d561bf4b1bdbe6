"""Reads what a write-up claims: its numbers, statistics and methods."""
