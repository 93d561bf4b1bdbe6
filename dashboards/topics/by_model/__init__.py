"""Has a model say which new bugs and recommendations repeat, or belong with, earlier ones."""
