"""One reader for each tool. Each states the fields that it uses, and ignores the rest."""
