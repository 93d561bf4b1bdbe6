"""What the labels, subject and time of an upload do to the runs that it leaves unchanged."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from evaluations.core.errors import quote
from evaluations.core.report import REPORTED
from evaluations.models import Label, ReceiptLine, Revision, Run, Upload

_NAMED = 3


def labels_for(upload: Upload, revision: Revision, *, is_new: bool) -> dict[str, str]:
    """Return those of the upload's labels that belong on this run."""
    left_off = set() if is_new else set(upload.automatic_labels)
    if revision.is_imported:  # These say how a run was made, and that was elsewhere.
        left_off |= {"commit", "grader"}
    if revision.report.judge != REPORTED:  # The upload's grader had no part in what Evalsite judged.
        left_off.add("grader")
    return {key: value for key, value in upload.labels.items() if key not in left_off}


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
            (unused if key in before else added).append(f"label {quote(f'{key}={value}', 250)}")
    if upload.subject and upload.subject != run.subject:
        unused.append(f"subject {quote(upload.subject)}")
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
