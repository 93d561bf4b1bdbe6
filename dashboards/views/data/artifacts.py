"""Sessions and skills, graded or not."""

from typing import Any

from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from dashboards.analysis.measures import naming
from dashboards.analysis.measures.points import points_lost
from dashboards.queries import lists
from dashboards.queries.filters import Series, all_series, pick_series
from dashboards.queries.frames import run_frame
from dashboards.queries.rows.batches import COSTS
from dashboards.queries.skills import facts_of
from dashboards.services import grading
from dashboards.services.suites.skill_results import results_of
from dashboards.views.common import confirm, editor_view, page, paged, project_view
from dashboards.views.data import documents, records
from dashboards.views.data import judging as judging_views
from dashboards.views.series import offered
from evaluations.core.errors import Refusal
from evaluations.evaluators import EXAMINED_KINDS
from evaluations.judges import rules
from evaluations.models import Artifact, Project, Run, Snapshot, TimeSource
from evaluations.services import edits, judging
from evaluations.text.markdown.parser import split_frontmatter


@project_view
def sessions(request: HttpRequest, project: Project) -> HttpResponseBase:
    listed_sessions = lists.sessions(project, request.GET.get("q", ""), unreported=request.GET.get("graded") == "no")
    runs = project.runs.only(
        "project", "rubric", "artifact", "overall", "band", "judge", "revision", "partial", "scores"
    ).order_by("pk")
    rows = paged(request, listed_sessions.prefetch_related(Prefetch("runs", runs)))
    measured = {name for session in rows if session.snapshot for name in session.snapshot.metrics}
    context = {"rows": rows, "has_costs": not measured.isdisjoint(COSTS), "has_research": "sources_total" in measured}
    return page(request, project, "sessions/list.html", context)


def detail_of(artifact: Artifact) -> dict[str, Any]:
    snapshot = artifact.snapshot
    assert snapshot is not None
    kept = {file.path: file for file in snapshot.originals.all()}
    paths = sorted(snapshot.manifest, key=lambda path: (path not in kept, path.count("/"), path))
    runs = artifact.runs.select_related("project").prefetch_related("labels").order_by("-occurred_at", "-pk")
    return {
        "artifact": artifact,
        "snapshot": snapshot,
        "kept": kept,
        "model": judging_views.model_state(),
        "files": [(path, snapshot.manifest[path], kept.get(path)) for path in paths[:1000]],
        "runs": runs[:50],
    }


@project_view
def session(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    context = detail_of(get_object_or_404(project.artifacts.select_related("snapshot"), kind="session", pk=pk))
    context["timed"] = context["artifact"].runs.filter(time_source=TimeSource.EDITED).first() or context["snapshot"]
    snapshot = context["snapshot"]
    context |= {"openable": records.openable(snapshot), "headlines": records.headlines(snapshot)}
    context["metric_groups"] = documents.metric_groups(snapshot.metrics, {})
    own = {"summary": "Summary"} | ({"metrics": "Metrics", "records": "Records"} if context["openable"] else {})
    context |= documents.in_tabs(request, own, context["kept"].values())
    if context["tab"] == "records":
        context |= records.listing(request, snapshot, context["openable"])
    return page(request, project, "sessions/detail.html", context)


def _skill_series(request: HttpRequest, project: Project, judges: set[str] | None = None) -> dict[str, Any]:
    every = [s for s in all_series(project) if s.rubric.grades == "skill" and (judges is None or s.judge in judges)]
    return offered(every, pick_series(every, None, request.GET.get("judge")))


@project_view
def skills(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = _skill_series(request, project)
    series: Series | None = context["series"]
    runs = series.runs if series else Run.objects.none()
    words, is_lint = request.GET.get("q", ""), bool(series and series.judge == rules.NAME)
    ranked, ranks = lists.skills(project, words, runs), {}
    if is_lint:  # The rules' scores are too rough to rank by.
        facts = facts_of(project, every := list(ranked))
        rows = paged(request, sorted(every, key=lambda s: (not s.is_gone, facts[s.pk].now.gravity), reverse=True))
    else:
        rows = paged(request, ranked)
        facts = facts_of(project, list(rows))
        ranks = {skill.pk: rank for rank, skill in enumerate(rows, rows.start_index())}
        if words:  # A skill keeps its rank among them all.
            ranks = {
                pk: rank for rank, pk in enumerate(lists.skills(project, "", runs).values_list("pk", flat=True), 1)
            }
    shown = project.runs.in_bulk([skill.latest for skill in rows if skill.latest])
    context |= {
        "rows": rows,
        "is_lint": is_lint,
        "ranking": [
            (s, shown.get(s.latest), (_weakest(shown.get(s.latest)), facts[s.pk], ranks.get(s.pk))) for s in rows
        ],
        "unlinked": runs.filter(artifact=None).prefetch_related("labels").order_by("-occurred_at", "-pk")[:50],
    }
    return page(request, project, "skills/list.html", context)


def _weakest(run: Run | None) -> str:
    if run is None:
        return ""
    key, points = next(iter(points_lost([run], run.rules).items()), ("", 0))
    return f"{naming.label(key, run.rules)} ({run.scores[key]:g})" if points else ""


@project_view
def skill(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    artifact = get_object_or_404(project.artifacts.select_related("snapshot"), kind="skill", pk=pk)
    context = detail_of(artifact) | _skill_series(request, project, set(artifact.runs.values_list("judge", flat=True)))
    context |= {"uncounted": True, "facts": facts_of(project, [artifact])[artifact.pk]}
    context["results"] = results_of(artifact)
    context["versions"] = artifact.snapshots.defer("manifest").select_related("upload").order_by("-pk")[:50]
    if file := context["kept"].get(context["snapshot"].details["file"]):
        context["source"] = documents.content(file)
        context["frontmatter"], context["body"] = split_frontmatter(context["source"].get("text", ""))
        context |= _findings(context["snapshot"], context["source"].get("text", ""))
        context["rendered"] = request.GET.get("view") == "rendered"
    series: Series | None = context["series"]
    if series and series.runs.filter(artifact=artifact).exists():
        from dashboards.charts import trends as charts

        context["chart"] = charts.overall(run_frame(series, series.runs.filter(artifact=artifact)), series.rubric, 220)
    return page(request, project, "skills/detail.html", context)


def _findings(snapshot: Snapshot, text: str) -> dict[str, Any]:
    try:
        evidence = judging.evidence_on(snapshot)
    except Refusal as refusal:
        return {"source": {"error": str(refusal)}}
    lines = judging_views.annotated(text, snapshot.details["file"], evidence, snapshot.findings)
    return {"criteria": grading.criteria_of(evidence), "lines": lines, "faults": evidence.details["faults"]}


@editor_view
def delete(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    artifact = get_object_or_404(project.artifacts, pk=pk)
    if request.method != "POST":
        effect = f"The {artifact.kind}, its files and its runs ({artifact.runs.count():,}) go for good."
        back = artifact.get_absolute_url()
        return confirm(request, project, f"Delete {artifact.name}?", effect, f"Delete {artifact.kind}", back)
    edits.delete_artifact(artifact)
    messages.success(request, f"Deleted {artifact.name}.")
    return redirect("evaluate" if artifact.kind in EXAMINED_KINDS else f"{artifact.kind}s", project.slug)
