"""Telling people: noticing what is new, then delivering it. Both are jobs, so both happen after commit."""
