"""Setting up a coding agent in a repo, and the hook that sends its sessions' figures. No Django."""
