"""Evaluators gather the evidence on one artifact. No Django."""
