"""Reviews plans and task lists."""
