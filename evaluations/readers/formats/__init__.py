"""One reader for each report format."""
