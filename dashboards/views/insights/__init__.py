"""Pages for what many runs show: trends, shifts, comparisons and audits."""
