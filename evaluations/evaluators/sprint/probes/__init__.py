"""Tries what the contract does not spell out: bad input, and other screens."""
