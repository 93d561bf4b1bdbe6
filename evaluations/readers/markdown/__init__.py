"""Reads a Markdown report's structure: its lines, sections and entries."""
