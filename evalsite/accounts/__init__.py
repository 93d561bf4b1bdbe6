"""Accounts: signing in, joining, passwords, and the site's administration."""
