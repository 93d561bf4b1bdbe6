"""Reads a project's own rubric, and the reports that use it."""
