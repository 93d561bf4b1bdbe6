"""Stores reports as runs in three steps: `lookup` what is known, `decide` from those `facts`, then `write`."""
