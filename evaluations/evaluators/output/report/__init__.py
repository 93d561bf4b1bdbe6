"""Reviews reports and other writing."""
