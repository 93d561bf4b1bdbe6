"""A small project beside one ten times its size."""
