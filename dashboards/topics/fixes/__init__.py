"""Decides whether a shipped fix moved its measure."""
