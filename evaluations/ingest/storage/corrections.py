"""Brings what people corrected on another instance to the runs that its export gave earlier.

Each export's line on the receipt keeps the row's marks. A mark that differs from the last export's was corrected there,
and applies unless this instance's run differs from that export too.
"""

from datetime import UTC, datetime
from typing import Any

from evaluations.ingest.items import ImportedRun
from evaluations.ingest.storage.derive import refresh
from evaluations.models import Label, ReceiptLine, Revision, Run, Upload

Marks = dict[str, Any]  # The time, exclusion, name, subject and case, and each label under "label KEY".
_LABEL = "label "


def marks_of_row(row: ImportedRun) -> Marks:
    marks = _marks(row.moment.at, row.moment.source, row.excluded, row.name, row.subject, row.labels)
    return marks if row.case is None else marks | {"case": row.case}


def marks_of_run(run: Run) -> Marks:
    labels = dict(Label.objects.filter(run=run).values_list("key", "value"))
    return _marks(run.occurred_at, run.time_source, run.excluded, run.name, run.subject, labels) | {"case": run.case}


def _marks(at: datetime, source: str, excluded: bool, name: str, subject: str, labels: dict[str, str]) -> Marks:
    # An export has whole seconds, but for the microsecond that tells a time at midnight from a bare date.
    seconds = at.timestamp() if at.microsecond == 1 else int(at.timestamp())
    marks = {"time": [seconds, str(source)], "exclusion": excluded, "name": name, "subject": subject}
    return marks | {_LABEL + key: value for key, value in labels.items()}


def remembered(row: ImportedRun) -> dict[str, Any]:
    """Return what the row's line keeps, for the next export to be compared with."""
    return {"marks": marks_of_row(row), "edited_at": row.edited_at.timestamp() if row.edited_at else 0}


def correct(run: Run, row: ImportedRun) -> dict[str, Any]:
    """Apply the row's corrections. Return what its line keeps: what was `replaced`, and what was `unused`."""
    sent, here = remembered(row), marks_of_run(run)
    lines = ReceiptLine.objects.filter(run=run, upload__undone_at=None, sent__marks__isnull=False)
    earlier = list(lines.order_by("pk").values_list("sent", flat=True))
    last_edit = earlier[-1]["edited_at"] if earlier else run.edited_at.timestamp() if run.edited_at else 0
    if sent["edited_at"] == last_edit and any(line["marks"] == sent["marks"] for line in earlier[:-1]):
        return sent if earlier[-1]["marks"] == sent["marks"] else {}  # An old export again changes nothing.
    new, base = (
        sent["marks"],
        earlier[-1]["marks"] if earlier else _unedited(run, sent["marks"], row.edited_at is not None),
    )
    if "case" not in new:  # An export from before there were cases says nothing of them.
        base = {key: value for key, value in base.items() if key != "case"}
    elif "case" not in base:
        is_better_known = run.revisions.filter(origin=Revision.Origin.EXPORT).exists() or row.edited_at is not None
        base = base | {"case": run.case if is_better_known and not run.edited_case else new["case"]}
    corrected = [key for key in {**new, **base} if base.get(key) != new.get(key) != here.get(key)]
    if sent["edited_at"] < last_edit:
        return {"unused": [f"older export's {key}" for key in corrected]} if corrected else {}
    applied = {key: new.get(key) for key in corrected if here.get(key) == base.get(key)}
    apply(run, applied)
    if applied:
        sent["replaced"] = {key: here.get(key) for key in applied}
        if row.edited_at:
            Run.objects.filter(pk=run.pk, edited_at__lt=row.edited_at).update(edited_at=row.edited_at)
            Run.objects.filter(pk=run.pk, edited_at=None).update(edited_at=row.edited_at)
    if unused := [f"export's {key}" for key in corrected if key not in applied]:
        sent["unused"] = unused
    return sent


def _unedited(run: Run, row: Marks, is_edited_there: bool) -> Marks:
    """Stand in for an earlier export where none is known. Only what is plainly an edit is then taken."""
    here = marks_of_run(run)
    base = {"time": row["time"], "exclusion": False, "name": row["name"], "subject": row["subject"]}
    if row["time"][1] == "edited":
        base["time"] = None if run.time_source == "edited" else here["time"]
    for revision in run.revisions.select_related("upload").order_by("upload_id", "pk") if is_edited_there else ():
        base |= {_LABEL + key: revision.upload.labels[key] for key in revision.replaced_labels}
        if revision.is_imported and run.edited_at is None:
            base |= {key: value for key, value in here.items() if key.startswith(_LABEL) and key in row}
    return base


def apply(run: Run, marks: Marks) -> None:
    if not marks:
        return
    for key, value in marks.items():
        if key.startswith(_LABEL):
            run.labels.filter(key=key.removeprefix(_LABEL)).delete()
            if value:
                run.labels.create(key=key.removeprefix(_LABEL), value=value)
    if "time" in marks:
        run.occurred_at, run.time_source = datetime.fromtimestamp(marks["time"][0], UTC), marks["time"][1]
        imported = run.revisions.filter(origin=Revision.Origin.EXPORT)
        imported.update(occurred_at=run.occurred_at, time_source=run.time_source)
    run.excluded = marks.get("exclusion", run.excluded)
    run.edited_name = marks.get("name", run.edited_name)
    run.edited_subject = marks.get("subject", run.edited_subject)
    run.edited_case = marks.get("case", run.edited_case)
    refresh(run)


def take_back(upload: Upload) -> list[Run]:
    """Undo an export's corrections, but for those that a later export repeats or a person has changed since."""
    runs = []
    for line in upload.lines.filter(sent__replaced__isnull=False).exclude(run=None).select_related("run"):
        assert line.run is not None
        later = ReceiptLine.objects.filter(
            run=line.run, pk__gt=line.pk, upload__undone_at=None, sent__marks__isnull=False
        )
        if not later.exists():
            here, marks = marks_of_run(line.run), line.sent["marks"]
            apply(line.run, {k: v for k, v in line.sent["replaced"].items() if here.get(k) == marks.get(k)})
            runs.append(line.run)
    return runs
