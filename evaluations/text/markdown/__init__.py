"""Parses Markdown: the parser and its set-up, and a document as a flat list of blocks."""
