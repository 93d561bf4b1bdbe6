"""Builds Plotly figures from frames. No Django."""
