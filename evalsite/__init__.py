from evalsite import compat  # noqa: F401  (installs the hook for moved names)

__version__ = "0.1.0"
