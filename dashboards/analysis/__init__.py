"""Statistics on plain values and frames. No Django."""
