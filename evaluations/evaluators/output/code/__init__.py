"""Reviews code."""
