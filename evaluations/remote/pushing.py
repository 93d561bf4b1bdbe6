"""A push from start to end, which the command, the Python client and the hook share."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaluations.core.errors import Problem, Refusal
from evaluations.core.labels import DIRTY, is_same_commit
from evaluations.core.storable import storable
from evaluations.readers.fields.dates import parse_typed_date
from evaluations.remote import upload_request
from evaluations.remote.commits import commits_of, has_uncommitted_changes
from evaluations.remote.listing import Listing
from evaluations.remote.project import RemoteProject
from evaluations.remote.upload_request import Receipt


@dataclass
class Stamp:
    """What a push puts on its runs. A typed label wins over an automatic one, and an empty one removes it."""

    typed: Mapping[str, str] = field(default_factory=dict)
    automatic: Mapping[str, str] = field(default_factory=dict)
    subject: str = ""
    case: str = ""
    at: str = ""

    def __post_init__(self) -> None:
        if self.at:
            parse_typed_date(self.at)  # A mistake shows before anything is sent.

    @property
    def labels(self) -> dict[str, str]:
        # The working tree says nothing of the runs of another commit.
        head = self.automatic.get("commit", "")
        automatic = self.automatic if is_same_commit(self.typed.get("commit", head), head) else {}
        return {key: value for key, value in {**automatic, **self.typed}.items() if value}

    def fields(self) -> list[tuple[str, str]]:
        fields = [("label", f"{key}={value}") for key, value in self.labels.items()]
        fields += [("automatic", key) for key in self.labels if key not in self.typed]
        return fields + [(name, storable(getattr(self, name))) for name in ("subject", "case", "at")]


def automatic_labels(paths: Sequence[Path], tell: Callable[[str], None]) -> dict[str, str]:
    """Return the commit that the paths are at, and a mark if their repo has changed since."""
    paths = [path for path in paths if os.path.exists(path)]  # noqa: PTH110  (unlike Path's, it never raises)
    commits = commits_of(paths)
    if len(commits) > 1:
        tell("The paths are in repos at different commits, so the runs get no commit label.")
    if len(commits) != 1:
        return {}
    return {"commit": commits.pop()} | ({DIRTY: "true"} if has_uncommitted_changes(paths) else {})


def send(server: RemoteProject, listing: Listing, stamp: Stamp, on_progress: Callable[[int], None]) -> Receipt:
    if server.role == "viewer":
        raise Refusal("This token can only view. Make one with the editor role, under Settings, Tokens.")
    return upload_request.send(server.client, server.route, listing, stamp.fields(), on_progress)


def problems_of(receipt: Receipt, url: str, seconds: float, advice: str) -> list[Problem]:
    """Return a receipt's problems. Not having been read within the seconds is one."""
    problems = [Problem(problem["path"], problem["message"]) for problem in receipt["problems"]]
    if receipt["status"] in ("queued", "running"):
        cause = f"It is stored, but still {receipt['status']} after {seconds:g} s."
        problems.append(Problem(url, f"{cause} {advice}, or check that a worker is running."))
    return problems
