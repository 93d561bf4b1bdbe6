"""Pages for bugs and recommendations."""
