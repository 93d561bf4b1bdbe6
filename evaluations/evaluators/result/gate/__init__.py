"""The source-reliability gate: one module to a check."""
