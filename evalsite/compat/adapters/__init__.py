"""Thin adapters that give a released signature to what has replaced it. Each has a row in `moved.MOVED`.

A module here is imported only when one of its names is asked for.
"""
