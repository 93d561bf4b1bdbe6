"""Holds the settings that come from whoever runs a contract, as opposed to its author."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evaluations.text.slugs import slug


@dataclass(frozen=True)
class Options:
    url: str = ""  # Overrides the contract's server.
    start: bool = False
    directory: Path | None = None  # Where the start command runs.
    storage_states: Mapping[str, Path] = field(default_factory=dict)  # By role; "" is for all.
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    known_errors: tuple[str, ...] = ()
    store: str = field(default="", repr=False)  # A SQLite path or a PostgreSQL URL.
    store_queries: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] | None = None  # None lets the browser go anywhere.
    interpreter: Callable[[str, str], list[str] | None] | None = None  # From prose and a page's outline to steps.
    timeout: float = 10  # Seconds for one step.
    start_timeout: float = 60
    time_limit: float = 900  # Seconds for all that the browser does.

    def state_of(self, role: str) -> Path | None:
        states = {slug(name): path for name, path in self.storage_states.items()}
        return states.get(slug(role)) or states.get("")

    def variables_of(self, role: str) -> dict[str, str]:
        """Return the variables for a role. For the role "admin", ADMIN_PASSWORD also sets PASSWORD."""
        variables = dict(self.variables)
        prefix = f"{slug(role).upper()}_"
        for name, value in self.variables.items():
            if role and name.upper().startswith(prefix):
                variables[name[len(prefix) :]] = value
        return variables
