"""Drives the browser: its pages, its actions and what it may reach."""
