"""The runs that a list shows as one row."""
