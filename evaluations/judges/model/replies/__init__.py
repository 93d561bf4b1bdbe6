"""Checks a model's replies, and combines several into one score."""
