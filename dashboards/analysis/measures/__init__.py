"""Says what a measure is called, which one a recommendation watches, and which way is better."""
