"""Stores what is graded, each version under the artifact that it belongs to."""
