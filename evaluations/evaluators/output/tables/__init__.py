"""Reads tables, and reviews their cells and totals."""
