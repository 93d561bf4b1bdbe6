"""Originals: shown in a page, or downloaded."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from dashboards.responses import served
from dashboards.views.common import project_view
from evaluations.core.errors import Refusal
from evaluations.ingest.storage import originals
from evaluations.models import Original, Project

_TITLES = {"report.md": "Report", "journal.md": "Journal", "contract.md": "Contract"}
_TAB_TITLES = {"Narrative": "Judge's notes", "Evaluation": "Judge's file"}
_ORDER = ("Output", "Contract", "Report", "Journal", "Narrative", "Evaluation")
UNMEASURED = "Not recorded"
MOST_LINES = 2000


def _by_title(files: Iterable[Original], is_output: bool) -> dict[str, Original]:
    tabs = {}
    for file in files:
        if is_output and file.role == Original.Role.FILE and "/" not in file.path:
            tabs["Output"] = file
        elif file.role == Original.Role.FILE and file.path.lower() in _TITLES:
            tabs[_TITLES[file.path.lower()]] = file
        elif file.role in (Original.Role.NARRATIVE, Original.Role.REPORT):
            tabs["Narrative" if file.role == Original.Role.NARRATIVE else "Evaluation"] = file
    return {name: tabs[name] for name in _ORDER if name in tabs}


def readable(request: HttpRequest, files: Iterable[Original], *, is_output: bool = False) -> dict[str, Any]:
    """Return the tabs of documents among these files, and the text of the one that is open."""
    tabs = _by_title(files, is_output)
    if not tabs:
        return {}
    current = request.GET.get("document", "")
    current = current if current in tabs else next(iter(tabs))
    is_markdown = tabs[current].path.lower().endswith(".md") or current == "Narrative"
    shown: dict[str, Any] = {"names": list(tabs), "current": current, "is_markdown": is_markdown}
    shown |= content(tabs[current])
    if current == "Output":  # Suggestions name its lines.
        shown["lines"] = [line[:2000] for line in shown.get("text", "").rstrip("\n").split("\n")[:MOST_LINES]]
    return shown


def in_tabs(
    request: HttpRequest, own: dict[str, str], files: Iterable[Original], *, is_output: bool = False
) -> dict[str, Any]:
    """Return a page's `tabs`: its own, one for each document, and Files. Only the open `tab` is read."""
    files = list(files)
    names = list(_by_title(files, is_output))
    tabs = own | {name: _TAB_TITLES.get(name, name) for name in names} | {"files": "Files"}
    if names and "document" in request.GET:
        shown = readable(request, files, is_output=is_output)
        return {"tabs": tabs, "tab": shown["current"], "documents": shown}
    asked = request.GET.get("tab", "")
    tab = asked if asked in (*own, "files") else next(iter(own))
    return {"tabs": tabs, "tab": tab, "documents": {"names": names}}


def content(original: Original) -> dict[str, str]:
    try:
        return {"text": originals.text_of(original)}
    except Refusal as refusal:
        return {"error": str(refusal)}


@project_view
def original(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    return served(get_object_or_404(project.originals, pk=pk))


def metric_groups(metrics: dict[str, Any], stated: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Metrics by the first word of their names, each with what the judge said where that differs."""
    topics = {
        **{"search": "Searches", "source": "Sources", "finding": "Coverage", "gap": "Coverage"},
        **{"evidence": "Evidence", "report": "Report", "journal": "Journal", "skill": "Skill"},
        **dict.fromkeys(("citations", "quantitative", "reviewer", "unresolved"), "Review"),
        **{"notes": "Files", "metadata": "Files", "toc": "Files"},
    }
    groups: dict[str, list[dict[str, Any]]] = {title: [] for title in (*topics.values(), "Other", UNMEASURED)}
    for name, value in metrics.items():
        title = next((title for start, title in topics.items() if name.startswith(start)), "Other")
        title = UNMEASURED if value in (None, [], {}) else title
        stated_value = stated.get(name)
        differs = isinstance(stated_value, int | float) and value is not None and stated_value != value
        parts = list(value.items()) if isinstance(value, dict) else None
        groups[title].append({"name": name, "value": value, "parts": parts, "differs": differs, "stated": stated_value})
    return {title: sorted(rows, key=lambda row: row["parts"] is not None) for title, rows in groups.items() if rows}


def steps_of(details: Mapping[str, Any], shots: Mapping[str, Original]) -> list[dict[str, Any]]:
    """Return the steps of a sprint's trial, each with its screenshot."""
    return [step | {"shot": shots.get(step.get("screenshot"))} for step in details.get("steps", ())]
