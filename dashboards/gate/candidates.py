"""Loads the runs in a gate's scope, each with what it grades and its place in time."""

from collections import defaultdict
from collections.abc import Hashable
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from dashboards.gate.latest import Candidate
from evaluations.files import natural
from evaluations.ingest.derive import GUESSED_TIMES
from evaluations.ingest.found import is_ahead
from evaluations.ingest.namesakes import parts_of
from evaluations.models import ReceiptLine, Run, TimeSource
from evaluations.report import REPORTED

_SETTLED_TIMES = (TimeSource.EDITED, TimeSource.GIVEN, TimeSource.DATABASE)
Line = tuple[int, str, dict[str, Any]]  # Its id, its path, and what was sent.


def load(runs: QuerySet[Run], lines: QuerySet[ReceiptLine]) -> list[tuple[Run, Candidate]]:
    """`lines` are the receipts' lines that brought these runs."""
    last_upload: dict[int, int] = {}
    brought: dict[int, list[Line]] = defaultdict(list)
    rows = lines.order_by("upload_id", "pk").values_list("run", "upload", "pk", "path", "sent")
    for run_id, upload, pk, path, sent in rows:
        if last_upload.get(run_id) != upload:
            last_upload[run_id], brought[run_id] = upload, []
        brought[run_id].append((pk, path, sent))
    described = runs.defer("scores", "weights", "numbers").annotate(
        stated_name=F("revision__content__name"),
        stated_path=F("revision__content__details__path"),
        grader=F("revision__content__details__provenance__grader"),
        own_subject=F("revision__subject"),
        place=F("revision__place"),
        undated=F("revision__undated_digest"),
        previous_place=F("previous__revision__place"),
        previous_scored=F("previous__overall"),
        previous_stated=F("previous__revision__content__overall"),
    )
    loaded = [(run, _candidate(run, brought[run.pk] or [(run.pk, "", {})])) for run in described]
    return sorted(loaded, key=lambda pair: pair[1].order)


def _candidate(run: Any, lines: list[Line]) -> Candidate:
    orders = []
    for index, (pk, path, sent) in enumerate(lines):
        # The same words in a second file are a later trial, though they add no run.
        is_repeat = index and run.time_source in (*GUESSED_TIMES, TimeSource.NAME) and "at" in sent
        at = datetime.fromisoformat(sent["at"]) if is_repeat else run.occurred_at
        orders.append((at, natural(path), sent.get("modified", 0), pk))
    is_rejected = run.undated or is_ahead(run.occurred_at)
    return Candidate(
        id=run.pk,
        judge=run.judge,
        artifact=(run.rubric, str(run.grader), _artifact(run, lines[0][1])),
        version=_version(run),
        order=max(orders),
        is_dated=not is_rejected or run.time_source in _SETTLED_TIMES,
        follows=run.previous_id if _surely_follows(run) else None,
        path=lines[0][1],
    )


def _artifact(run: Any, path: str) -> Hashable:
    """A subject may cover many things, as a pipeline's sessions do, so it is the last resort."""
    grades, name = run.rules.grades, str(run.stated_name or "")
    if grades == "story":
        return run.subject, name
    if run.artifact_id:
        return "artifact", run.artifact_id
    if grades == "session":
        return "run", run.pk
    if grades == "skill":
        return run.own_subject, parts_of(str(run.stated_path or ""))
    if name:
        return run.subject, name
    if run.subject != run.own_subject:  # Someone gave it, or a re-evaluation took it from the run before.
        return run.subject, run.pk if run.previous_id else None
    # Only its file names it, and other folders may hold files of that name.
    is_one_of_many = grades == "output"  # A critic that grades the same output again says so.
    return run.own_subject, parts_of(path), run.pk if is_one_of_many and not run.place.endswith(":0") else None


def _version(run: Run) -> Hashable:
    if run.rules.grades == "session":
        return run.artifact_id or (run.name, run.occurred_at)
    return "version", run.snapshot_id or (run.rubric, run.subject, run.name)


def _surely_follows(run: Any) -> bool:
    """A re-evaluation that shares only a file's name with the run before it may be about something else."""
    if run.previous_id is None:
        return False
    scores = (run.previous_scored, None if run.previous_stated is None else float(run.previous_stated))
    same_file = run.place.partition(":")[0] == (run.previous_place or "").partition(":")[0]
    return run.previous_overall in scores or same_file or run.judge != REPORTED or bool(run.stated_name)
