"""Evalsite beside MLflow, on the same runs."""
