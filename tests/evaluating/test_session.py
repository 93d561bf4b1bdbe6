import json
import sqlite3
import zipfile
from dataclasses import replace

import pytest

from evaluations.core.files import DiskFolder, File, Folder
from evaluations.evaluators.session import gather
from evaluations.judges.rules import judge
from evaluations.readers import read_reports
from evaluations.readers.sessions import read_session
from evaluations.rubrics.reflect import REFLECT
from evaluations.writers import WRITERS
from tests import samples
from tests.evaluating.session_builder import Study, spoiled

KEYS = [criterion.key for criterion in REFLECT.criteria]


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "kelp")


def assert_reads_back(path):
    folder = DiskFolder(path)
    report = judge(gather(folder))
    for write in WRITERS["reflect"].values():
        (back,) = read_reports(write(report).encode())
        assert (back.judge, back.overall, back.band, back.warnings) == ("rules", report.overall, report.band, ())
        assert [(s.value, s.weight) for s in back.scores.values()] == [
            (s.value, s.weight) for s in report.scores.values()
        ]
        assert REFLECT.grade(back, read_session(folder).measured).audit == ()
        assert [replace(bug, key="") for bug in back.bugs] == [replace(bug, key="") for bug in report.bugs]
        assert back.recommendations == report.recommendations


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s,
        spoiled,
        lambda s: s.sql("DELETE FROM findings; DELETE FROM gaps").remove("notes/src-[12].md"),
        lambda s: s.remove("report.md"),
        lambda s: s.write("state.db", "Not a database."),
    ],
    ids=["clean", "spoiled", "capped", "no report", "corrupt"],
)
def test_both_written_forms_read_back_with_no_audit_finding(study, change):
    assert_reads_back(change(study).path)


def test_metrics_and_details(study):
    evidence = study.evidence()
    assert read_session(DiskFolder(study.path)).measured.items() <= evidence.metrics.items()
    wanted = {"scale": "medium", "scope": "moderate", "source_count": 12, "search_count": 6, "finding_count": 6}
    assert wanted.items() <= evidence.details.items()
    assert {item["criterion"] for item in evidence.details["findings"]} == set(samples.DIMENSIONS)


def test_recommendations_put_the_largest_gain_first(study):
    study.edit("[3].", "[33].").remove("sources/src-1.md").sql("DELETE FROM findings WHERE rowid > 2")
    watched = [item.metric_to_watch for item in study.evidence().recommendations]
    assert watched == ["coverage", "report_phantom_refs", "sources_orphaned"]


def test_recommendations_are_five_at_most_and_complete(study):
    evidence = spoiled(study).evidence()
    assert len(evidence.recommendations) == 5
    for item in evidence.recommendations:
        assert all(vars(item).values())
        assert not any(character.isdigit() for character in item.title)
        assert item.metric_to_watch in KEYS or isinstance(evidence.metrics[item.metric_to_watch], int)


def test_documents_come_in_order_of_importance(study):
    documents = study.evidence().documents
    order = ["brief", "report.md", "journal.md", "searches", "findings", "gaps"]
    assert list(documents) == order + [f"notes/src-{n}.md" for n in range(1, 10)]
    assert "Q2: Which grazers" in documents["brief"]


def test_the_directory_is_untouched_and_a_second_run_agrees(study):
    before = samples.files_of(spoiled(study).path)
    folder = DiskFolder(study.path)
    assert gather(folder) == gather(folder, read_session(folder))
    assert samples.files_of(study.path) == before


def test_sources_may_come_as_name_and_size_only(study):
    folder = Folder("kelp")
    for path, data in samples.files_of(spoiled(study).path).items():
        *parents, name = path.split("/")
        folder.add(parents, File(name, len(data)) if path.startswith("sources/") else File.of(name, data))
    assert gather(folder) == study.evidence()


@pytest.mark.parametrize(
    ("change", "unscored", "reason"),
    [
        (lambda s: s.remove("state.db"), set(KEYS) - {"report_quality"}, "no state.db"),
        (lambda s: s.write("state.db", "Not a database."), set(KEYS) - {"report_quality"}, "corrupt"),
        (lambda s: s.remove("report.md"), {"report_quality"}, "no report.md"),
        (lambda s: s.sql("DROP TABLE searches"), {"search_strategy"}, "no searches table"),
        (lambda s: s.sql("DROP TABLE findings"), {"coverage"}, "no findings table"),
        (lambda s: s.sql("DROP TABLE sources"), {"source_quality", "infrastructure"}, "no sources table"),
    ],
)
def test_what_cannot_be_judged_is_unscored_with_its_reason(study, change, unscored, reason):
    report = change(study).report()
    assert {key for key in KEYS if report.value(key) is None} == unscored
    assert all(reason in report.scores[key].evidence for key in unscored)
    assert (report.band, report.bugs) == ("INCOMPLETE", ())


def test_an_empty_folder_gets_no_score():
    report = judge(gather(Folder("nothing")))
    assert (report.overall, report.bugs, report.recommendations) == (None, (), ())


def every_column(study):
    with study.connect() as database:
        tables = ("brief", "searches", "sources", "findings", "gaps")
        return [(table, row[1]) for table in tables for row in database.execute(f"PRAGMA table_info({table})")]


@pytest.mark.parametrize(
    "cell",
    [
        "NULL",
        "''",
        "-1",
        "9e999",
        "x'ff00'",
        """'[[1], {"id": [2], "text": "\\ud800"}, null]'""",
        "'{\"a\": 1}'",
        "'²'",
    ],
)
def test_odd_cells_are_survived(study, cell):
    for table, column in every_column(study):
        report = study.sql(f"UPDATE {table} SET {column} = {cell} WHERE rowid % 2").report()
        assert 1 <= report.overall <= 10
        assert json.dumps(report.to_json(), allow_nan=False, ensure_ascii=False).encode()


def test_any_column_may_be_missing(study):
    whole = (spoiled(study).path / "state.db").read_bytes()
    for table, column in every_column(study):
        report = study.write("state.db", whole).sql(f"ALTER TABLE {table} DROP COLUMN {column}").report()
        assert 1 <= report.overall <= 10


def test_rows_only_in_the_log_count(study):
    writer = sqlite3.connect(study.path / "state.db")
    writer.executescript("PRAGMA journal_mode=WAL; DELETE FROM findings WHERE rowid > 4")
    bugs = study.bugs()
    writer.close()
    assert list(bugs) == ["questions_without_findings"]


def test_the_reference_sessions(corpus, tmp_path):
    reports = {}
    for archive in sorted((corpus / "sessions").glob("*.zip")):
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(tmp_path)
        assert_reads_back(tmp_path / archive.stem)
        reports[archive.stem.removeprefix("deep-research-")] = judge(gather(DiskFolder(tmp_path / archive.stem)))
    bugs = {name: {bug.key for bug in report.bugs} for name, report in reports.items()}
    thin = {"metadata_mismatch", "phantom_references", "missing_milestones"}
    assert bugs == {
        "heat-pumps": {*thin, "questions_without_findings", "unsound_sources_used"},
        "still-open": thin,
        "llm-confidence": {"orphaned_sources", "download_cascade", "missing_milestones"},
        "uncanny-valley": set(),
    }
    ranked = sorted(reports, key=lambda name: reports[name].overall)
    assert ranked == ["heat-pumps", "still-open", "llm-confidence", "uncanny-valley"]
    assert reports["heat-pumps"].value("coverage") <= 4


def test_real_reports_with_phantoms_score_below_those_without(corpus, study):
    reports = corpus / "research-reports"
    scores = {True: [], False: []}
    for name, expected in json.loads((reports / "expected.json").read_text()).items():
        study.remove("state.db").write("report.md", (reports / name).read_bytes())
        assert ("phantom_references" in study.bugs()) is bool(expected["report_phantom_refs"])
        scores[bool(expected["report_phantom_refs"])].append(study.scores()["report_quality"])
    assert max(scores[True]) < min(scores[False])
