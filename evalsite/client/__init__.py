"""Sends runs to a server from your own harness, and asks whether a change helped. It needs no Django set-up."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaluations.core.errors import Refusal
from evaluations.core.labels import parse_labels
from evaluations.remote import client
from evaluations.remote.project import RemoteProject

if TYPE_CHECKING:
    from evaluations.remote.listing import Listing
    from evaluations.remote.pushing import Stamp

__all__ = ["Client", "Refusal"]

logger = logging.getLogger(__name__)
Labels = Mapping[str, object]


class Client:
    """Talks to the project that a token opens. Every method raises `Refusal`, with the cause, if it cannot."""

    def __init__(
        self, url: str | None = None, token: str | None = None, *, retries: int = 5, timeout: float = 600
    ) -> None:
        """The defaults are EVALSITE_URL and EVALSITE_TOKEN. `timeout` is the seconds to wait for a receipt."""
        url, token = url or os.environ.get("EVALSITE_URL"), token or os.environ.get("EVALSITE_TOKEN")
        if not (url and token):
            raise Refusal("Give the server's url and a token, or set EVALSITE_URL and EVALSITE_TOKEN.")
        self._client, self._timeout = client.Client(url, token, retries, logger.warning), timeout

    def log_run(
        self,
        case: str,
        scores: Mapping[str, float | None] | None = None,
        *,
        rubric: str = "",
        passed: bool | None = None,
        score: float | None = None,
        subject: str = "",
        labels: Labels | None = None,
        metrics: Mapping[str, float] | None = None,
        input: str = "",
        output: str = "",
        at: datetime | str | None = None,
    ) -> int:
        """Store one run, and return its id. Give a `rubric` and its `scores`, or else `passed` or a `score`."""
        from evalsite.client.records import record_of
        from evaluations.core.files import File
        from evaluations.remote.listing import Entry, Listing
        from evaluations.remote.pushing import Stamp, automatic_labels

        if not str(case).strip():
            raise Refusal("Name the case, so that its runs can be paired.")
        stamp = Stamp(_typed(labels), automatic_labels([], logger.warning), subject, str(case))
        record = record_of(str(case), rubric, scores, passed, score, stamp.labels)
        # The time, to the microsecond, is what tells a repeat from the same run sent twice.
        record |= {"date": str(at or datetime.now(UTC)), "metrics": dict(metrics or {})}
        record |= {name: str(text) for name, text in (("input", input), ("output", output)) if text}
        try:
            file = File.of("runs.jsonl", json.dumps(record, default=float, allow_nan=False).encode())
        except (ValueError, TypeError) as error:
            raise Refusal(
                f"A score or a metric of {case!r} is not a number. Give None for one that is unknown."
            ) from error
        receipt = self._push(Listing([Entry(file.name, file, True)]), stamp)
        if receipt["problems"] or not receipt["runs"]:
            causes = " ".join(problem["message"] for problem in receipt["problems"])
            raise Refusal(f"The run of {case!r} was not stored. {causes}")
        return int(receipt["runs"][0])

    def upload(
        self, *paths: str | os.PathLike[str], labels: Labels | None = None, subject: str = "", case: str = ""
    ) -> dict[str, Any]:
        """Send folders or files as `evalsite push` does, and return the receipt. Look at its `problems`."""
        from evaluations.remote.listing import Listing
        from evaluations.remote.pushing import Stamp, automatic_labels

        places = [Path(path) for path in paths]
        listing = Listing.of(places)
        if not listing.entries:
            causes = " ".join(f"{problem.path}: {problem.message}" for problem in listing.problems)
            raise Refusal(f"Nothing was sent. {causes or 'Give a folder or a file.'}")
        return self._push(listing, Stamp(_typed(labels), automatic_labels(places, logger.warning), subject, case))

    def compare(
        self,
        base: Labels | Sequence[str] | None = None,
        new: Labels | Sequence[str] | None = None,
        *,
        rubric: str | None = None,
        judge: str | None = None,
        subject: str | None = None,
    ) -> dict[str, Any]:
        """Return what `evalsite compare --json` prints. A side is a map of labels, or "KEY=VALUE"."""
        sides = {"base": _pairs(base), "new": _pairs(new)}
        return self._server.get("/compare/versions", "overall", **sides, rubric=rubric, judge=judge, subject=subject)

    @cached_property
    def _server(self) -> RemoteProject:
        return RemoteProject(self._client)

    def _push(self, listing: "Listing", stamp: "Stamp") -> dict[str, Any]:
        from evaluations.remote import pushing, upload_request

        receipt = pushing.send(self._server, listing, stamp, lambda _: None)
        receipt = upload_request.wait(self._client, receipt, self._timeout)
        url = self._client.url + receipt["url"]
        problems = [*listing.problems, *pushing.problems_of(receipt, url, self._timeout, "Raise the timeout")]
        return receipt | {"url": url, "problems": [vars(problem) for problem in problems]}


def _pairs(labels: Labels | Sequence[str] | None) -> Sequence[str]:
    if isinstance(labels, Mapping):
        return [f"{key}={value}" for key, value in labels.items() if value is not None]
    return [labels] if isinstance(labels, str) else list(labels or ())


def _typed(labels: Labels | None) -> dict[str, str]:
    return parse_labels(_pairs(labels))
