"""Loads topics for display: their order, their spread and their history."""
