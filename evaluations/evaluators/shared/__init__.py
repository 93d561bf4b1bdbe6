"""What several evaluators use, so that none imports another."""
