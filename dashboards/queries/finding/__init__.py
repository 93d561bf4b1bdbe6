"""Finding things by the words that someone typed."""
