"""The tab of a session's page, or of one of its runs, that lists what a count counts."""

from typing import Any

from django.http import HttpRequest

from dashboards.views.common import paged
from evaluations.core.errors import Refusal
from evaluations.core.files import Folder
from evaluations.core.report import REPORTED
from evaluations.evaluators.session import counted as by_rules
from evaluations.ingest.storage import originals
from evaluations.models import Run, Snapshot
from evaluations.readers.sessions import counted

# The counts that lead a session's page, each with those of its parts that want attention.
_HEADLINES = {
    ("searches_total", "Searches"): {"searches_zero_ingested": "kept nothing"},
    ("sources_total", "Sources"): {"sources_with_notes": "read", "sources_orphaned": "with no file"},
    ("findings_total", "Findings"): {"findings_unsourced": "with no source"},
    ("gaps_total", "Gaps"): {"gaps_open": "open"},
}
_ROWS = 25


def openable(snapshot: Snapshot | None, run: Run | None = None) -> set[str]:
    """Return the counts that can be opened: those that Evalsite made of a session's own files, not a judge's word."""
    if snapshot is None or snapshot.artifact.kind != "session" or "transcript" in snapshot.details:
        return set()
    names = {name for name in counted.NAMES if snapshot.metrics.get(name) is not None}
    if run and run.judge != REPORTED:
        names |= {name for name in by_rules.NAMES if run.metrics.get(name) is not None}
    return names


def headlines(snapshot: Snapshot | None) -> list[dict[str, Any]]:
    names, metrics = openable(snapshot), snapshot.metrics if snapshot else {}
    rows = []
    for (name, title), parts in _HEADLINES.items():
        if name in names:
            notable = [(part, metrics[part], words) for part, words in parts.items() if part in names and metrics[part]]
            rows.append({"name": name, "title": title, "count": metrics[name], "parts": notable})
    return rows


def listing(request: HttpRequest, snapshot: Snapshot, names: set[str]) -> dict[str, Any]:
    """Return what `runs/_records.html` shows. `names` are the `openable` counts."""
    key = request.GET.get("key")
    name = request.GET.get("count") or next((name for name, _ in _HEADLINES if name in names), "")
    context: dict[str, Any] = {"count": name, "key": key}
    try:
        if name not in names:
            raise Refusal("This session has no such count. Choose one of those above, or one of its metrics.")
        folder = _folder(snapshot)
        found = by_rules.counted_by(folder, name) if name in by_rules.NAMES else counted.counted_by(folder, name, key)
    except Refusal as refusal:
        return context | {"records_error": str(refusal)}
    return context | {"rows": paged(request, found.records, _ROWS), "table": found.table}


def _folder(snapshot: Snapshot) -> Folder:
    kept = {original.path: originals.as_file(original) for original in snapshot.originals.all()}
    return Folder.of(snapshot.name, snapshot.manifest, kept)
