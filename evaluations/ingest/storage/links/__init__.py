"""Ties runs to the skills that they grade and the runs that they follow."""
