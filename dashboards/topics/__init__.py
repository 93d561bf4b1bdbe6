"""Bugs and recommendations: grouping them, changing them, and checking their fixes."""
