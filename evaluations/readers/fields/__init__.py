"""Reads the fields that formats share: scores, dates, verdicts, bugs and recommendations."""
