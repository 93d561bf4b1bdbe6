"""A whole instance as one file, which any later version restores on either database."""
