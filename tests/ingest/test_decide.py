"""The decision between new, revision and unchanged. These tests have no database, so a query would fail them."""

from datetime import UTC, datetime

from evaluations.core.files import File
from evaluations.ingest.storage.runs.decide import Action, Decision, decide
from evaluations.ingest.storage.runs.facts import Incoming, StoredRevision, StoredRun
from evaluations.models import TimeSource
from evaluations.readers import read_reports
from tests import samples

MONDAY, TUESDAY = datetime(2026, 1, 5, tzinfo=UTC), datetime(2026, 1, 6, tzinfo=UTC)
SESSION = {"artifact_id": 1, "snapshot_id": 1, "is_session": True, "has_session_id": True}


def incoming(text, **facts):
    (report,) = read_reports(text.encode())
    facts = {"digest": report.digest(), "upload_id": 9, "occurred_at": MONDAY} | facts
    return Incoming(report=report, file=File.of("report", text.encode()), **facts)


def stored(new, run_id=1):
    facts = {"occurred_at": new.occurred_at, "snapshot_id": new.snapshot_id}
    content = new.report.to_json()
    revision = StoredRevision(id=run_id * 10, run_id=run_id, content=content, digest=new.digest, upload_id=1, **facts)
    return StoredRun(id=run_id, rubric=new.report.rubric, artifact_id=new.artifact_id, revisions=[revision], **facts)


def test_a_report_is_new_once():
    report = incoming(samples.reflection())
    assert decide(report, []) == Decision(Action.NEW)
    assert decide(report, [stored(report)]) == Decision(Action.UNCHANGED, 1, 10)


def test_another_reflection_revises_its_session_and_no_other():
    run = stored(incoming(samples.reflection(), **SESSION))
    better = samples.reflection((9,) * 6)
    assert decide(incoming(better, **SESSION), [run]) == Decision(Action.REVISION, 1)
    assert decide(incoming(better, **SESSION | {"artifact_id": 2, "snapshot_id": 2}), [run]) == Decision(Action.NEW)


def test_a_reflection_that_came_alone_joins_its_sessions_run():
    better = samples.reflection((9,) * 6)
    known = [stored(incoming(samples.reflection(), **SESSION)), stored(incoming(better), 2)]
    assert decide(incoming(better, **SESSION), known) == Decision(Action.REVISION, 1, 20, merged_run_id=2)


def test_the_same_verdict_at_another_time_is_another_trial():
    verdict = samples.sprint_verdict()
    later = incoming(verdict, is_trial=True, occurred_at=TUESDAY, time_source=TimeSource.GIVEN)
    assert decide(later, [stored(incoming(verdict))]) == Decision(Action.NEW, repeat=1)
