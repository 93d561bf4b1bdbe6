"""Talks to another Evalsite over its API. Nothing here reads or writes a home."""
