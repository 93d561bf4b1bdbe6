"""Finds sessions, skills and reports in folders and in a repo's history. It stores nothing."""
