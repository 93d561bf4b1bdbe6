"""Reads a session's records and report into what the checks need."""
