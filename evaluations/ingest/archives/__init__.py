"""Opens zip and tar archives as folders, within the limits."""
