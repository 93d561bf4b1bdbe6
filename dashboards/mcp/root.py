"""The server, with every tool on it."""

from dashboards.mcp import judging, runs, work  # noqa: F401  (each adds its tools)
from dashboards.mcp.tools import server

__all__ = ["server"]
