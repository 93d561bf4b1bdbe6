"""The HTTP API: one router a file, mounted by `dashboards.api.root`."""
