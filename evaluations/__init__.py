import evalsite.compat  # noqa: F401  (installs the hook for moved names)
