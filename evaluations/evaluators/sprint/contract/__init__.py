"""Reads a sprint contract as criteria and steps."""
