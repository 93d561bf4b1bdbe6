"""The answers and actions that pages, the API and commands share."""
