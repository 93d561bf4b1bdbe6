"""Parses a skill's files once, for all the checks."""
