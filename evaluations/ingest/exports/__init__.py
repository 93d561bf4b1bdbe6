"""Reads Evalsite's own JSON export back in."""
