"""Reads skill directories and their frontmatter, and finds the installed ones."""
