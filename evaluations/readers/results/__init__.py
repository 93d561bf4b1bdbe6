"""Reads the results that other tools wrote, as cases with checks. No Django."""
