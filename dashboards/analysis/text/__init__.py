"""Compares the wordings of bugs and recommendations."""
