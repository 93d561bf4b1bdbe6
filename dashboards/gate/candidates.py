"""Loads the runs in a gate's scope, each with what it grades and its place in time."""

import re
from collections import defaultdict
from collections.abc import Hashable
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet

from dashboards import times
from dashboards.gate.latest import Candidate
from evaluations.core.files import natural
from evaluations.core.report import REPORTED
from evaluations.ingest.items import is_ahead
from evaluations.ingest.storage.derive import GUESSED_TIMES
from evaluations.ingest.storage.links.namesakes import parts_of, unversioned
from evaluations.models import ReceiptLine, Revision, Run, TimeSource
from evaluations.readers.fields.dates import is_date_only

Line = tuple[int, str, dict[str, Any]]  # Its id, its path, and what was sent.


def load(runs: QuerySet[Run], lines: QuerySet[ReceiptLine], *, is_one_build: bool) -> list[tuple[Run, Candidate]]:
    """Load the runs for a gate. `lines` are the receipts' lines that brought these runs. Each run goes by the last
    upload among them.
    """
    last_upload: dict[int, int] = {}
    brought: dict[int, list[Line]] = defaultdict(list)
    rows = lines.order_by("upload_id", "pk").values_list("run", "upload", "pk", "path", "sent")
    for run_id, upload, pk, path, sent in rows:
        if last_upload.get(run_id) != upload:
            last_upload[run_id], brought[run_id] = upload, []
        brought[run_id].append((pk, path, sent))
    described = runs.defer("scores", "weights", "numbers").annotate(
        stated_name=F("revision__content__name"),
        stated_date=F("revision__content__date"),
        stated_path=F("revision__content__details__path"),
        grader=F("revision__content__details__provenance__grader"),
        tool=F("revision__content__details__source__tool"),
        model=F("revision__content__details__source__labels__model"),
        agent=F("revision__content__details__source__labels__agent"),
        own_subject=F("revision__subject"),
        origin=F("revision__origin"),
        position=F("revision__position"),
        file_sha256=F("revision__file_sha256"),
        undated=F("revision__undated_digest"),
        current_version=F("artifact__snapshot"),
        previous_file_sha256=F("previous__revision__file_sha256"),
        previous_scored=F("previous__overall"),
        previous_stated=F("previous__revision__content__overall"),
    )
    loaded = [(run, _candidate(run, brought[run.pk] or [(run.pk, "", {})], is_one_build)) for run in described]
    return sorted(loaded, key=lambda pair: pair[1].order)


def _candidate(run: Any, lines: list[Line], is_one_build: bool) -> Candidate:
    order, path, source = max(_order(run, line, is_one_build) for line in lines)
    settled = (TimeSource.EDITED, TimeSource.DATABASE, *(() if is_one_build else (TimeSource.GIVEN,)))
    return Candidate(
        id=run.pk,
        judge=run.judge,
        artifact=(run.rubric, str(run.grader), _artifact(run, path, is_one_build)),
        version=_version(run),
        order=order,
        is_dated=not (run.undated or is_ahead(run.occurred_at)) or run.time_source in settled,
        follows=run.previous_id if _surely_follows(run) else None,
        path=path,
        is_timed_by_file=source in GUESSED_TIMES,
        day=times.day_of(run.occurred_at),
        is_date_only=source == TimeSource.REPORT and is_date_only(run.occurred_at),
        # These tools run each model or agent as an evaluation of its own, which replaces no other's.
        suite=(run.rubric, run.subject, str([run.model, run.agent]) if run.tool in ("inspect", "harbor") else None),
        batch=run.batch,
        is_baseline=run.is_baseline,
    )


def _order(run: Any, line: Line, is_one_build: bool) -> tuple[tuple[object, ...], str, str]:
    """Return its place in time, and the path and the source of the time that gave it."""
    pk, path, sent = line
    at, source = run.occurred_at, run.time_source
    # A build is timed as it was sent, since the same words may have been stored before for an earlier trial.
    if "at" in sent and source != TimeSource.EDITED and (is_one_build or source in GUESSED_TIMES):
        at, source = datetime.fromisoformat(sent["at"]), sent["time_source"]
    # After a rebase, the commit that is checked out may have the earlier date.
    is_history = run.time_source == TimeSource.COMMIT and run.snapshot_id != run.current_version
    return (not is_history, at, str(run.stated_date or ""), natural(path), sent.get("modified", 0), pk), path, source


def _artifact(run: Any, path: str, is_one_build: bool) -> Hashable:
    # A subject may cover many things, as a pipeline's sessions do, so it is the last resort.
    grades, name, folders = run.rules.grades, str(run.stated_name or ""), parts_of(path)
    if run.batch:  # Each of a case's trials counts.
        return "run", run.pk
    if grades == "story":
        return run.subject, name
    if run.artifact_id:
        return "artifact", run.artifact_id
    if grades == "skill":
        beside_skill = folders[:-1] if folders[-2:-1] == (name,) else ()
        return run.own_subject, unversioned(parts_of(str(run.stated_path or "")) or beside_skill)
    if grades != "session" and name:
        return run.subject, name
    # Nothing shows that a later report in the same file is about the same thing, unless it follows that run.
    is_first_in_file = run.origin == Revision.Origin.FILE and run.position == 0 and not run.previous_id
    if grades == "session" or not (is_first_in_file or run.edited_subject) or run.origin == Revision.Origin.EXPORT:
        return "run", run.pk
    if run.edited_subject or (run.subject != run.own_subject and not is_one_build):
        return "subject", run.subject
    # Only its file names it, and other folders may hold files of that name.
    if run.subject != run.own_subject:
        return run.subject, re.sub(r"\d+", "", path)  # Numbered files under one given subject are its versions.
    return unversioned((run.own_subject, *folders))


def _version(run: Run) -> Hashable:
    if run.rules.grades == "session":
        return run.artifact_id or (run.name, run.occurred_at)
    return "version", run.snapshot_id or (run.rubric, run.subject, run.name)


def _surely_follows(run: Any) -> bool:
    # A re-evaluation that shares only a file's name with the run before it may be about something else.
    if run.previous_id is None:
        return False
    scores = (run.previous_scored, None if run.previous_stated is None else float(run.previous_stated))
    same_file = run.file_sha256 is not None and run.file_sha256 == run.previous_file_sha256
    return run.previous_overall in scores or same_file or run.judge != REPORTED or bool(run.stated_name)
