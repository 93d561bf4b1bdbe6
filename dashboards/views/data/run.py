"""One run."""

from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from dashboards.forms import RunForm
from dashboards.queries import lists
from dashboards.queries.rows import graded
from dashboards.services.comparison import previous_of
from dashboards.templatetags.display import words
from dashboards.views.common import confirm, editor_view, page, project_view
from dashboards.views.data import documents, records
from dashboards.views.data.judging import model_state
from evaluations.models import Original, Project, Run
from evaluations.rubrics import BUILT_IN
from evaluations.services import edits

_VERBATIM = ("Input", "Output", "Expected", "Error")
_SHORT_DETAILS = 1200  # Characters.
_NOTHING: tuple[Any, ...] = (None, "", [])


@project_view
def detail(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run = get_object_or_404(
        project.runs.select_related("revision", "snapshot__artifact", "artifact", "previous"), pk=pk
    )
    files = list(lists.originals_of(run))
    shown = [] if run.report.source else files  # Another tool's file holds every case, and is no reading matter.
    occurrences = run.occurrences.select_related("wording__topic__owner", "wording__topic__project").order_by("pk")
    raised = {kind: list(occurrences.filter(wording__topic__kind=kind)) for kind in ("bug", "recommendation")}
    shots = {file.path: file for file in files if file.role == Original.Role.SCREENSHOT}
    details = list(_details(run))
    context: dict[str, Any] = {
        "run": run,
        "report": run.report,
        "grade": run.rules.grade(run.report),
        "criteria": list(_criteria(run)),
        "facts": [row for row in details if row["kind"] == "fact"],
        "sections": [row for row in details if row["kind"] != "fact"],
        "checks": run.report.details.get("checks") if run.rules.grades == "case" else None,
        "steps": documents.steps_of(run.report.details, shots),
        "shots": shots,
        "screenshots": () if run.report.details.get("steps") else shots.values(),
        "metric_groups": documents.metric_groups(run.metrics, run.report.metrics),
        "openable": records.openable(run.snapshot, run),
        "headlines": records.headlines(run.snapshot),
        "history": _history(run),
        "model": model_state(),
        "judges": _judges(run),
        "previous": previous_of(run),
        "bugs": raised["bug"],
        "recommendations": raised["recommendation"],
        "to_fix": sum(map(len, raised.values())),
        "rubric_key": "" if run.rubric in BUILT_IN else run.rubric,
    }
    # Short details are read at a glance, and with no criteria they are all that there is to see.
    is_short = not (context["steps"] or context["screenshots"]) and len(str(context["sections"])) < _SHORT_DETAILS
    context["has_details_first"] = is_short or not context["criteria"]
    context |= documents.in_tabs(request, _tabs(context), shown, is_output=run.rules.grades == "output")
    if context["tab"] == "records" and run.snapshot:
        context |= records.listing(request, run.snapshot, context["openable"])
    elif context["tab"] == "files":
        context |= _files(run, files)
    return page(request, project, "runs/detail.html", context)


def _tabs(context: dict[str, Any]) -> dict[str, str]:
    """Return the tabs that this run has something for."""
    tabs = {
        "summary": ("Summary", True),
        "fixes": ("To fix", context["to_fix"]),
        "details": ("Steps" if context["steps"] else "Details", not context["has_details_first"]),
        "metrics": ("Metrics", context["metric_groups"]),
        "records": ("Records", context["openable"]),
    }
    return {key: title for key, (title, is_filled) in tabs.items() if is_filled}


def _files(run: Run, files: list[Original]) -> dict[str, Any]:
    revisions = run.revisions.select_related("upload").prefetch_related("originals").order_by("-upload_id", "-pk")
    return {
        "files": [file for file in files if "/" not in file.path and file.role != Original.Role.SCREENSHOT],
        "revisions": [(revision, run.rules.grade(revision.report)) for revision in revisions],
    }


def _judges(run: Run) -> list[Run]:
    """Return each judge's latest run of the same thing, or this one. Each person who graded by hand is a judge."""
    (row,) = graded.with_fellows([run], run.project.runs.select_related("revision"))
    latest: dict[str, Run] = {}
    for other in row.runs[:20]:
        latest.setdefault(other.judged_by, other)
    order = graded.judges_of([row])
    return sorted(latest.values(), key=lambda other: order.index(other.judge))


def _criteria(run: Run) -> Iterator[dict[str, Any]]:
    rubric, report = run.rules, run.report
    for criterion in rubric.criteria_in(report):
        score = report.scores[criterion.key]
        has_bar = rubric.pass_or_fail or criterion in rubric.criteria_of(report.variant)
        passes = None if score.value is None or not has_bar else rubric.passes(criterion, score.value)
        yield {"criterion": criterion, "score": score, "weight": run.weights.get(criterion.key), "passes": passes}


def _details(run: Run) -> Iterator[dict[str, Any]]:
    """Yield what is the rubric's own, laid out by its shape so that pages know no rubric by name."""
    details = run.report.details
    titles = run.rules.detail_titles(run.report)
    filled_details = [(title, details[key]) for key, title in titles.items() if details.get(key) not in _NOTHING]
    if "steps" in details:  # Each step shows its own.
        filled_details = [(title, value) for title, value in filled_details if value is not details.get("screenshots")]
    filled_details += [("Spread across samples", details["spread"])] if "spread" in details else []
    filled_details += [(words(key), value) for key, value in details.get("provenance", {}).items()]
    others = [(key, value) for key, value in details.get("other", {}).items() if (key, value) != ("case", run.case)]
    for title, value in [*filled_details, *others]:
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            columns = list(dict.fromkeys(key for row in value for key in row))
            rows = [[row.get(column) for column in columns] for row in value]
            yield {"kind": "table", "title": title, "columns": columns, "rows": rows}
        elif isinstance(value, list):
            yield {"kind": "list", "title": title, "value": value}
        elif title in _VERBATIM and run.rules.grades in ("case", "piece of work"):
            yield {"kind": "verbatim", "title": title, "value": value}
        else:
            yield {"kind": "text" if len(str(value)) > 90 else "fact", "title": title, "value": value}


def _history(run: Run) -> list[Run]:
    """Return the nearest runs of the same subject, this one among them."""
    if not (run.rules.history_title and run.subject):
        return []
    same = run.project.runs.filter(rubric=run.rubric, judge=run.judge, subject=run.subject)
    if run.rules.grades in ("story", "case"):  # Several of these share a subject.
        same = same.filter(name=run.name, is_baseline=run.is_baseline)
    earlier = Q(occurred_at__lt=run.occurred_at) | Q(occurred_at=run.occurred_at, pk__lte=run.pk)
    before = same.filter(earlier).order_by("-occurred_at", "-pk")[:10]
    runs = [*reversed(before), *same.exclude(earlier).order_by("occurred_at", "pk")[:10]]
    return runs if len(runs) > 1 else []


@editor_view
def edit(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run = get_object_or_404(project.runs, pk=pk)
    initial = {"labels": "\n".join(map(str, run.labels.all())), "at": run.occurred_at, "excluded": run.excluded}
    initial |= {"name": run.name, "subject": run.subject, "case": run.case}
    form = RunForm(request.POST if request.method == "POST" else None, initial=initial)
    if not form.is_valid():
        return page(request, project, "runs/edit.html", {"run": run, "form": form})
    this = project.runs.filter(pk=pk)
    with transaction.atomic():
        edits.relabel(project, this, form.label_changes())
        if "excluded" in form.changed_data:
            edits.set_excluded(project, this, form.cleaned_data["excluded"])
        if "case" in form.changed_data:
            edits.set_case(project, this, form.cleaned_data["case"])
        if "at" in form.changed_data:
            edits.set_time(run, form.cleaned_data["at"])
        if names := {key: form.cleaned_data[key] for key in ("name", "subject") if key in form.changed_data}:
            edits.rename(run, **names)
    messages.success(request, "Saved.")
    return redirect(run)


@editor_view
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run = get_object_or_404(project.runs, pk=pk)
    if request.method != "POST":
        effect = (
            "The run, its revisions and their originals go for good, and so does what it alone graded, unless a skill. "
            "To keep it but leave it out of trends, edit it and exclude it."
        )
        return confirm(request, project, f"Delete {run.name}?", effect, "Delete run", run.get_absolute_url())
    edits.delete_runs(project, project.runs.filter(pk=pk))
    messages.success(request, f"Deleted {run.name}.")
    return redirect("runs", project.slug)
