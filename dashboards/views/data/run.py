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
from dashboards.services.comparison import previous_of
from dashboards.templatetags.display import words
from dashboards.views.common import confirm, editor_view, page, project_view
from dashboards.views.data import documents
from dashboards.views.data.judging import model_state
from evaluations.models import Original, Project, Run
from evaluations.rubrics import BUILT_IN
from evaluations.services import edits

_VERBATIM = ("Input", "Output", "Expected", "Error")
_NOTHING: tuple[Any, ...] = (None, "", [])


@project_view
def detail(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    run = get_object_or_404(project.runs.select_related("revision", "snapshot", "artifact", "previous"), pk=pk)
    files = list(lists.originals_of(run))
    shown = [] if run.report.source else files  # Another tool's file holds every case, and is no reading matter.
    revisions = run.revisions.select_related("upload").prefetch_related("originals").order_by("-upload_id", "-pk")
    occurrences = run.occurrences.select_related("wording__topic__owner", "wording__topic__project").order_by("pk")
    shots = {file.path: file for file in files if file.role == Original.Role.SCREENSHOT}
    steps = [step | {"shot": shots.get(step.get("screenshot"))} for step in run.report.details.get("steps", ())]
    context = {
        "run": run,
        "report": run.report,
        "criteria": list(_criteria(run)),
        "facts": [row for row in _details(run) if row["kind"] == "fact"],
        "sections": [row for row in _details(run) if row["kind"] != "fact"],
        "checks": run.report.details.get("checks") if run.rules.grades == "case" else None,
        "steps": steps,
        "shots": shots,
        "screenshots": () if steps else shots.values(),
        "metric_groups": documents.metric_groups(run.metrics, run.report.metrics),
        "documents": documents.readable(request, shown, is_output=run.rules.grades == "output"),
        "files": [file for file in files if "/" not in file.path and file.role != Original.Role.SCREENSHOT],
        "revisions": [(r, run.rules.grade(r.report)) for r in revisions],
        "history": _history(run),
        "model": model_state(),
        "other_judges": _other_judges(run),
        "previous": previous_of(run),
        "bugs": occurrences.filter(wording__topic__kind="bug"),
        "rubric_key": "" if run.rubric in BUILT_IN else run.rubric,
        "recommendations": occurrences.filter(wording__topic__kind="recommendation"),
    }
    return page(request, project, "runs/detail.html", context)


def _other_judges(run: Run) -> list[Run]:
    # Each person who graded by hand is another judge.
    others = (
        run.snapshot.runs.filter(rubric=run.rubric).exclude(pk=run.pk).select_related("revision")
        if run.snapshot
        else Run.objects.none()
    )
    return [other for other in others.order_by("pk")[:20] if other.judged_by != run.judged_by][:6]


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
