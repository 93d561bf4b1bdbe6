"""The work queue. The database holds it, and the broker only wakes a worker."""
