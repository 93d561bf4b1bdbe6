"""Judging an artifact by hand or by a model, and how far the judges agree."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboards.forms.manual import ManualForm
from dashboards.services import grading
from dashboards.views.common import author, editor_view, ids, page, project_view
from dashboards.views.data import documents
from evaluations.core.errors import Refusal
from evaluations.core.evidence import Evidence, Place
from evaluations.models import Project
from evaluations.rubrics import rubric_of
from evaluations.services import judging


def model_state() -> dict[str, Any]:
    """Return the model judge's name, or why there is none."""
    try:
        return {"name": judging.model_config().name, "most_samples": judging.MOST_SAMPLES}
    except Refusal as refusal:
        return {"why_not": str(refusal)}


@require_POST
@project_view
def by_model(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    snapshot = get_object_or_404(grading.versions_of(project), pk=pk)
    samples = next(iter(ids(request.POST.getlist("samples"))), 1)
    try:
        samples = min(max(samples, 1), judging.MOST_SAMPLES)
        return redirect(judging.start_model(snapshot, samples, request.user.pk, request.POST.get("rubric", "")))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(snapshot.artifact)


@editor_view
def by_hand(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    snapshot = get_object_or_404(grading.versions_of(project), pk=pk)
    try:
        evidence = grading.evidence_to_judge(snapshot, request.GET.get("rubric", ""))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(snapshot.artifact)
    rubric = project.rubric(evidence.rubric)
    others = snapshot.artifact.runs.filter(rubric=rubric.key).select_related("revision").order_by("pk")
    others = others if snapshot.artifact.kind == "session" else others.filter(snapshot=snapshot)
    start = others.filter(pk__in=ids(request.GET.getlist("start"))).first()
    data = request.POST if request.method == "POST" else None
    weights = start.weights if start else evidence.weights
    form = ManualForm(rubric, start.report if start else None, weights, data, evidence.variant)
    if form.is_valid():
        try:
            return redirect(grading.save_by_hand(snapshot, evidence, form.scores(), author(request), request.user.pk))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {
        "snapshot": snapshot,
        "form": form,
        "start": start,
        "others": others,
        "replaces": any(run.judged_by == f"manual: {author(request)}" for run in others),
        "criteria": [(row, form.fields_of(row["criterion"].key)) for row in grading.criteria_of(evidence)],
        "steps": documents.steps_of(evidence.details, {file.path: file for file in snapshot.originals.all()}),
        "documents": documents.readable(
            request, snapshot.originals.all(), is_output=snapshot.artifact.kind == "output"
        ),
    }
    return page(request, project, "judging/manual.html", context)


def annotated(text: str, file: str, evidence: Evidence, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return a file's lines, each with the findings that rest on it."""
    notes: dict[int, dict[tuple[str, str], bool]] = defaultdict(dict)
    places = [("Frontmatter", Place(file, f["line"], f["message"])) for f in findings if f["line"]]
    for criterion in rubric_of(evidence).criteria_of(evidence.variant):
        checks = () if criterion.key in evidence.unscored else evidence.checks.get(criterion.key, ())
        places += [(criterion.label, place) for check in checks for place in check.places]
    for label, place in places:
        if place.file.lower() == file.lower():
            notes[place.line][label, place.note] = place.helps
    lines = text.rstrip("\n").split("\n")[:5000]
    return [{"text": line[:5000], "notes": list(notes.get(n, {}).items())} for n, line in enumerate(lines, 1)]


@project_view
def agreement(request: HttpRequest, project: Project) -> HttpResponseBase:
    return page(request, project, "judging/agreement.html", {"pairs": grading.agreement(project)})
