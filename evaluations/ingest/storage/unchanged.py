"""What the labels, subject, case and time of an upload do to the runs that it leaves unchanged."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from evaluations.core.errors import quote
from evaluations.core.labels import case_key
from evaluations.core.report import REPORTED
from evaluations.models import Label, ReceiptLine, Revision, Run, Upload

_NAMED = 3


def labels_for(
    upload: Upload, revision: Revision, *, is_new: bool, note: dict[str, Any] | None = None
) -> dict[str, str]:
    """Return the labels of the upload and of the revision's note, or of another `note`, that belong on this run.

    A typed label wins over the note's, and the note's over an automatic one.
    """
    noted: dict[str, str] = (revision.note if note is None else note).get("labels", {})
    left_off = {key for key in upload.automatic_labels if key in noted or not is_new}
    if revision.is_imported:  # These say how a run was made, and that was elsewhere.
        left_off |= {"commit", "grader"}
    if revision.report.judge != REPORTED:  # The upload's grader had no part in what Evalsite judged.
        left_off.add("grader")
        noted = {key: value for key, value in noted.items() if key != "grader"}
    return noted | {key: value for key, value in upload.labels.items() if key not in left_off}


def shared_labels(upload: Upload, revision: Revision) -> dict[str, str]:
    """Return the labels that come from a note about many runs. They replace none of a stored run's."""
    typed = labels_for(upload, revision, is_new=False, note={})
    shared = {}
    for key, value in labels_for(upload, revision, is_new=False).items():
        if key not in typed and key not in revision.note.get("own_labels", ()):
            shared[key] = value
    return shared


def label_words(key: str, value: str) -> str:
    return f"label {quote(f'{key}={value}', 250)}"


def add_lacking(upload: Upload, run: Run, labels: dict[str, str]) -> dict[str, str]:
    """Add the labels whose keys the run lacks, and return all that it had before."""
    before = dict(Label.objects.filter(run=run).values_list("key", "value"))
    lacking = [Label(run=run, key=key, value=labels[key], added_by=upload) for key in labels if key not in before]
    Label.objects.bulk_create(lacking)
    return before


def apply_to_unchanged(upload: Upload, run: Run, revision: Revision) -> dict[str, list[str]]:
    """Add what the run lacks. Return what was `added`, and what was `unused` since the run has its own."""
    labels = labels_for(upload, revision, is_new=False)
    before = add_lacking(upload, run, labels) if labels else {}
    added: list[str] = []
    unused: list[str] = []
    for key, value in labels.items():
        if before.get(key) != value:
            (unused if key in before else added).append(label_words(key, value))
    noted = {} if revision.is_imported else revision.note
    if (subject := upload.subject or noted.get("subject")) and subject != run.subject:
        unused.append(f"subject {quote(subject)}")
    if (case := upload.case or noted.get("case")) and case_key(case) != run.case_key:
        joined = upload.project.case_joins().get(case_key(case), case)
        if case_key(joined) != run.case_key:
            unused.append(f"case {quote(case)}")
    if noted.get("metrics", run.noted_metrics) != run.noted_metrics:
        unused.append("set of metrics in evalsite.json")
    if upload.at and upload.at != run.occurred_at:
        unused.append("time that was given")
    return {key: value for key, value in (("added", added), ("unused", unused)) if value}


def notes(upload: Upload) -> list[ReceiptLine]:
    """Return one note for each label, since an upload may repeat thousands of runs."""
    runs: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    has_remark = Q(sent__added__isnull=False) | Q(sent__unused__isnull=False)
    repeated = upload.lines.filter(has_remark, kind="run").order_by("pk")
    for run, name, sent in repeated.exclude(run=None).values_list("run", "run__name", "sent").iterator():
        for outcome in ("added", "unused"):
            for what in sent.get(outcome, ()):
                runs[outcome, what][run] = name
    lines = []
    for (outcome, what), names in runs.items():
        some = f"{len(names):,} stored run{'' if len(names) == 1 else 's'} ({_listed(names.values())})"
        message = f"The {what} was added to {some}."
        if outcome == "unused":
            message = f"The {what} was not applied to {some}. A stored run keeps its own: edit the run to change it."
        lines.append(ReceiptLine(kind="file", outcome=ReceiptLine.Outcome.NOTE, path=upload.title, message=message))
    return lines


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(name[:60] for name in distinct[:_NAMED]) + (" and others" if distinct[_NAMED:] else "")
