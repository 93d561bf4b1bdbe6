"""Judging an artifact by hand or by a model, and how far the judges agree."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboards.forms.manual import ManualForm
from dashboards.views import documents
from dashboards.views.common import author, editor_view, ids, page, project_view
from evaluations import judging
from evaluations.errors import Refusal
from evaluations.evidence import Evidence, Place
from evaluations.judges import conclude, rules
from evaluations.models import Project, Snapshot
from evaluations.rubrics import RUBRICS


def _snapshot(project: Project, pk: int) -> Snapshot:
    return get_object_or_404(Snapshot.objects.select_related("artifact__project"), artifact__project=project, pk=pk)


def model_state() -> dict[str, Any]:
    """For the button: the model judge's name, or why there is none."""
    try:
        return {"name": judging.model_config().name, "most_samples": judging.MOST_SAMPLES}
    except Refusal as refusal:
        return {"why_not": str(refusal)}


@require_POST
@project_view
def by_model(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    snapshot = _snapshot(project, pk)
    samples = next(iter(ids(request.POST.getlist("samples"))), 1)
    try:
        return redirect(judging.start_model(snapshot, min(max(samples, 1), judging.MOST_SAMPLES), request.user.pk))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(snapshot.artifact)


@editor_view
def by_hand(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    snapshot = _snapshot(project, pk)
    try:
        evidence = judging.evidence_on(snapshot)
        if snapshot.artifact.kind == "story" and not any(evidence.checks.values()):
            raise Refusal("The app did not answer in this trial, so there is nothing to judge. Evaluate it again.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(snapshot.artifact)
    rubric = RUBRICS[evidence.rubric]
    others = snapshot.artifact.runs.select_related("revision").order_by("pk")
    others = others if snapshot.artifact.kind == "session" else others.filter(snapshot=snapshot)
    start = others.filter(pk__in=ids(request.GET.getlist("start"))).first()
    data = request.POST if request.method == "POST" else None
    weights = start.weights if start else evidence.weights
    form = ManualForm(rubric, start.report if start else None, weights, data, evidence.variant)
    if form.is_valid():
        # The rules' reading of the session is theirs. The counts and the faults that they found are facts.
        facts = {key: value for key, value in evidence.details.items() if key not in ("interpretation", "findings")}
        report = conclude(replace(evidence, details=facts), "manual", form.scores(), grader=author(request))
        try:
            return redirect(judging.save_manual(snapshot, report, request.user.pk))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = {
        "snapshot": snapshot,
        "form": form,
        "start": start,
        "others": others,
        "replaces": any(run.judge == "manual" for run in others),
        "criteria": [(row, form.fields_of(row["criterion"].key)) for row in criteria_of(evidence)],
        "documents": documents.readable(request, snapshot.originals.all(), is_output=rubric.grades == "output"),
    }
    return page(request, project, "judging/manual.html", context)


def criteria_of(evidence: Evidence) -> list[dict[str, Any]]:
    """Each criterion with the rules' score, their checks, and what would raise it, most valuable first."""
    report, rows = rules.judge(evidence), []
    for criterion in RUBRICS[evidence.rubric].criteria_of(evidence.variant):
        checks = () if criterion.key in evidence.unscored else evidence.checks.get(criterion.key, ())
        short = sorted((c for c in checks if c.met < 1 and c.advice), key=lambda c: (c.met - 1) * c.weight)
        advice = list(dict.fromkeys(check.advice for check in short))
        rows.append({"criterion": criterion, "score": report.scores[criterion.key], "checks": checks, "advice": advice})
    return rows


def annotated(text: str, file: str, evidence: Evidence, findings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A file's lines, each with the findings that rest on it."""
    notes: dict[int, dict[tuple[str, str], bool]] = defaultdict(dict)
    places = [("Frontmatter", Place(file, f["line"], f["message"])) for f in findings if f["line"]]
    for criterion in RUBRICS[evidence.rubric].criteria_of(evidence.variant):
        checks = () if criterion.key in evidence.unscored else evidence.checks.get(criterion.key, ())
        places += [(criterion.label, place) for check in checks for place in check.places]
    for label, place in places:
        if place.file.lower() == file.lower():
            notes[place.line][label, place.note] = place.helps
    lines = text.rstrip("\n").split("\n")[:5000]
    return [{"text": line[:5000], "notes": list(notes.get(n, {}).items())} for n, line in enumerate(lines, 1)]


@project_view
def agreement(request: HttpRequest, project: Project) -> HttpResponseBase:
    from dashboards.analysis.agreement import pairs

    found = []
    runs = project.runs.filter(excluded=False, snapshot__isnull=False).order_by("occurred_at", "pk")
    for rubric in RUBRICS.values():
        # A session is one thing however it grew. Each version of anything else is another text.
        graded = "artifact" if rubric.grades == "session" else "snapshot"
        rows = runs.filter(rubric=rubric.key).values(
            graded, "judge", "id", "name", "overall", "band", "partial", "scores"
        )
        flat = (
            {**r, **r["scores"], "graded": r[graded], "overall": None if r["partial"] else r["overall"]} for r in rows
        )
        found += [(rubric, pair) for pair in pairs(flat, rubric)]
    return page(request, project, "judging/agreement.html", {"pairs": found})
