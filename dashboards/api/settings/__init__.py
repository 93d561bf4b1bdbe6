"""Routers for projects, and their people, members and alerts."""
