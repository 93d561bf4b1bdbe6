"""Migrations give old rows the values that new rows get when they are stored."""

from importlib import import_module

from django.apps import apps

from evaluations.models import Artifact, ReceiptLine, Revision, Run, Upload
from tests import samples
from tests.ingest.helpers import reported

ADDED = {
    Upload: {"is_build": True},
    Artifact: {"short_name": None},
    Revision: {"undated_digest": None},
    ReceiptLine: {"is_unread": False, "revision": None},
}


def migrate(name):
    for operation in import_module(f"evaluations.migrations.{name}").Migration.operations:
        if hasattr(operation, "code"):
            operation.code(apps, None)


def test_builds_skills_rejected_dates_and_unread_files_are_known_in_old_rows(ingest, client, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", "50000")
    samples.session(tmp_path / "kelp")
    files = {"a.md": samples.skill_report(date="03/04/2026"), "reflection.json": "{", "big.log": "x" * 60_000}
    samples.write(tmp_path, files | {"skills/Tidy/SKILL.md": samples.skill_md()})
    ingest(tmp_path)
    ingest(tmp_path)
    client.post("/p/default/evaluate/", {"text": "A,B\n1,2\n"})

    def values():
        return [list(model.objects.order_by("pk").values_list(*columns)) for model, columns in ADDED.items()]

    stored = values()
    for model, defaults in ADDED.items():
        model.objects.update(**defaults)
    assert all(blank != filled for blank, filled in zip(values(), stored, strict=True))
    migrate("0005_fill_identity_and_receipts")
    assert values() == stored


def test_old_runs_gain_the_entries_of_their_maps(ingest, tmp_path):
    graded = samples.reflection(metrics={"tokens_by_agent": {"reader": 7, "note": "text"}})
    ingest(samples.session(tmp_path / "kelp", graded=graded))
    numbers = reported().get().numbers
    assert (numbers["tokens_by_agent.reader"], numbers["sources_by_status.downloaded"]) == (7, 2)
    Run.objects.update(numbers={name: value for name, value in numbers.items() if "." not in name})
    migrate("0003_notes_and_map_entries")
    assert reported().get().numbers == numbers
