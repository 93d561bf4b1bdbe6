"""Stores what a repo's history shows of its agents and commands."""

from collections.abc import Sequence

from evaluations.ingest.items import FoundChange
from evaluations.models import ReceiptLine, Upload

_LONGEST_PATH = 500  # In characters. PostgreSQL cannot index much more.


def store_changes(upload: Upload, changes: Sequence[FoundChange]) -> list[ReceiptLine]:
    """Store the changes that are new, and return a line of the receipt for each change."""
    lines, stored = [], upload.project.file_changes
    for change in changes:
        path = change.path[:_LONGEST_PATH]
        values = vars(change) | {"path": path, "upload": upload}
        row, is_new = stored.get_or_create(commit=change.commit, path=path, defaults=values)
        if row.is_gone != change.is_gone:
            stored.filter(pk=row.pk).update(is_gone=change.is_gone)
        outcome = ReceiptLine.Outcome.CREATED if is_new else ReceiptLine.Outcome.UNCHANGED
        message = f"{change.action.capitalize()} in {change.commit[:7]}, which is pinned on the charts."
        lines.append(ReceiptLine(kind="change", outcome=outcome, path=path, message=message))
    return lines
