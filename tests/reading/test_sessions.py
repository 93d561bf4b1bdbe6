"""Session metrics from the database and the files beside it."""

import itertools
import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from evaluations.core.files import DiskFolder
from evaluations.readers.sessions import database, is_session, read_session
from tests import samples

FIRST = """
CREATE TABLE sessions (id, query, created_at);
CREATE TABLE searches (provider, query, result_count);
CREATE TABLE sources (id, provider, year, status, content_file);
CREATE TABLE findings (id, text, sources, question);
CREATE TABLE gaps (id, status);
INSERT INTO sessions VALUES ('s-1', 'Kelp?', '2026-02-01T10:00:00Z');
INSERT INTO searches VALUES ('a', 'kelp', 9), ('a', 'Kelp ', 9), ('b', 'urchin', 4), ('b', 'otter', 0);
INSERT INTO sources VALUES
    ('src-1', 'a', 2020, 'downloaded', 'C:\\old\\sources\\src-1.md'), ('src-2', 'a', 2020, 'downloaded', NULL),
    ('src-3', 'b', NULL, 'downloaded', 'sources/src-3.md'), ('src-4', 'b', 2024, 'pending', NULL);
INSERT INTO findings VALUES
    ('f-1', 'Fast [Also relevant to: Q2]', '["src-1"]', 'Speed'), ('f-2', 'Cold', '[]', 'Speed');
INSERT INTO gaps VALUES ('g-1', 'open'), ('g-2', 'resolved');
"""
SECOND = f"""{FIRST}
ALTER TABLE searches ADD ingested_count;
ALTER TABLE searches ADD search_mode DEFAULT 'keyword';
ALTER TABLE sources ADD is_read DEFAULT 0;
ALTER TABLE sources ADD quality;
UPDATE searches SET ingested_count = (query = 'kelp') WHERE provider = 'a';
UPDATE sources SET is_read = 1, quality = 'ok' WHERE id = 'src-1';
"""
THIRD = f"""{SECOND}
CREATE TABLE evidence_units
    (id, source_id, claim_type, primary_question_id, question_ids, line_start, line_end, status);
CREATE TABLE finding_evidence (finding_id, evidence_id);
INSERT INTO evidence_units VALUES
    ('e-1', 'src-1', 'result', 'Q1', '["Q1", "Q2"]', 3, 9, 'active'),
    ('e-2', 'src-1', 'method', 'Q1', NULL, NULL, NULL, 'active'),
    ('e-3', 'src-2', 'result', 'Q3', '["Q3"]', 1, 2, 'superseded');
INSERT INTO finding_evidence VALUES ('f-1', 'e-1'), ('f-2', 'e-3');
"""
IN_ALL = {
    "searches_total": 4,
    "searches_distinct_queries": 3,
    "search_providers": ["a", "b"],
    "sources_total": 4,
    "sources_downloaded": 3,
    "sources_orphaned": 2,
    "source_files_untracked": 1,
    "sources_by_year": {"2024": 1, "2020": 2},
    "findings_by_question": {"Speed": 2},
    "findings_unsourced": 1,
    "findings_cross_question": 1,
    "gaps_open": 1,
    "gaps_resolved": 1,
}
SINCE_SECOND = {
    "searches_zero_ingested": 2,
    "search_modes": ["keyword"],
    "sources_with_notes": 1,
    "sources_by_quality": {"null": 3, "ok": 1},
}
SINCE_THIRD = {
    "evidence_units_total": 2,
    "evidence_units_by_claim_type": {"method": 1, "result": 1},
    "evidence_units_by_question": {"Q1": 2, "Q2": 1},
    "evidence_units_with_spans": 1,
    "evidence_units_avg_per_source": 2,
    "evidence_link_count": 1,
    "findings_with_evidence": 1,
    "findings_without_evidence": 1,
}


def absent(metrics):
    return {key: None if isinstance(value, int) else type(value)() for key, value in metrics.items()}


def build(directory, script):
    samples.write(directory, {"sources/src-1.md": "Text.", "sources/stray.md": "Text."})
    with closing(sqlite3.connect(directory / "state.db")) as connection:
        connection.executescript(f"PRAGMA synchronous=OFF; {script}")
    return directory


def measure(directory):
    return read_session(DiskFolder(directory))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (FIRST, IN_ALL | absent(SINCE_SECOND | SINCE_THIRD)),
        (SECOND, IN_ALL | SINCE_SECOND | absent(SINCE_THIRD)),
        (THIRD, IN_ALL | SINCE_SECOND | SINCE_THIRD),
        (THIRD + "ALTER TABLE evidence_units DROP status;", IN_ALL | absent(SINCE_THIRD)),
    ],
    ids=["first", "second", "third", "no status"],
)
def test_schema_generations(tmp_path, script, expected):
    session = measure(build(tmp_path, script))
    assert {key: session.metrics[key] for key in expected} == expected
    assert (session.id, session.query, session.created_at.hour, session.problems) == ("s-1", "Kelp?", 10, [])


def test_rows_only_in_the_log_are_read_and_nothing_is_written(tmp_path):
    live = build(tmp_path / "live", "PRAGMA journal_mode=WAL;" + FIRST)
    with closing(sqlite3.connect(live / "state.db")) as connection:
        connection.executescript("INSERT INTO gaps VALUES ('g-3', 'open')")
        saved = shutil.copytree(live, tmp_path / "saved")
    before = samples.files_of(saved)
    assert measure(saved).metrics["gaps_total"] == 3
    assert samples.files_of(saved) == before
    (saved / "state.db-wal").unlink()
    assert measure(saved).metrics["gaps_total"] == 2


@pytest.mark.parametrize("damage", [lambda data: data[:5000], lambda data: b"not a database" * 99, lambda data: b""])
def test_a_corrupt_database_does_not_lose_the_reflection(cli, tmp_path, damage):
    path = samples.session(tmp_path) / "state.db"
    path.write_bytes(damage(path.read_bytes()))
    found, counted = cli("inspect", tmp_path, "--json").json, cli("metrics", tmp_path).json
    assert [run["overall"] for run in found["runs"]] == [7.2]
    assert [problem["path"][-8:] for problem in found["problems"]] == ["state.db"]
    assert (counted["status"], counted["metrics"]["sources_total"]) == ("partial", None)


def test_a_view_is_not_run(tmp_path):
    assert "ordinary table" in measure(build(tmp_path, "CREATE VIEW sources AS SELECT 1 id")).problems[0].message


def test_the_time_limit(tmp_path, monkeypatch):
    rows = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i, 'open' FROM n"
    build(tmp_path, f"{FIRST} INSERT INTO gaps {rows};")
    monkeypatch.setattr(database, "time", SimpleNamespace(monotonic=itertools.count(0, 6).__next__))
    session = measure(tmp_path)
    assert "10 seconds" in session.problems[0].message and session.metrics["gaps_total"] is None


def test_state_json_stands_in_for_the_database(tmp_path):
    export = {"session_id": "s-2", "query": "Kelp?", "sources": [{"id": "src-1", "status": "pending"}]}
    session = measure(samples.write(tmp_path, {"state.json": json.dumps(export)}))
    assert (session.id, session.metrics["sources_total"], session.metrics["gaps_total"]) == ("s-2", 1, None)


def test_a_missing_report_counts_zero_but_is_not_audited(tmp_path):
    session = measure(build(tmp_path, FIRST))
    assert (session.metrics["report_exists"], session.metrics["report_word_count"]) == (False, 0)
    assert "report_word_count" not in session.measured


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"state.db": ""}, True),
        ({"state.json": '{"session_id": "s", "query": "q"}'}, True),
        ({"report.md": "", "journal.md": ""}, True),
        ({"state.json": '{"open": true}', "report.md": "", "reflection.json": "{}"}, False),
    ],
)
def test_what_is_a_session(tmp_path, files, expected):
    assert is_session(DiskFolder(samples.write(tmp_path, files))) == expected
