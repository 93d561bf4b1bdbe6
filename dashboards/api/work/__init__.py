"""Routers for bugs and recommendations."""
