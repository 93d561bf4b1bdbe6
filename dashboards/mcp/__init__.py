"""Tools for coding agents, at /mcp. They share the API's tokens, roles, checks and operations."""
