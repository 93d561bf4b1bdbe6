from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponseBase

from dashboards.filters import RunFilter, all_series
from dashboards.views.common import page, paged, project_view
from evaluations.models import Label, Project
from evaluations.report import REPORTED
from evaluations.rubrics import AUDIT_CODES, RUBRICS


@project_view
def audit(request: HttpRequest, project: Project) -> HttpResponseBase:
    from dashboards.analysis.audit import KINDS, by_grader

    filters = RunFilter(request.GET)
    # The grader label says which model wrote a reported run.
    grader = Subquery(Label.objects.filter(run=OuterRef("pk"), key="grader").values("value"))
    graded_by = Coalesce(grader, F("judge"))
    scope = RunFilter({key: value for key, value in request.GET.items() if key != "audit"}).apply(project.runs.all())
    rows = scope.annotate(grader=graded_by).values_list("grader", "audit", "rubric", "snapshot")
    flagged = (
        filters.apply(project.runs.exclude(audit_codes="")).annotate(grader=graded_by).order_by("-occurred_at", "-pk")
    )
    if chosen := request.GET.get("grader"):
        flagged = flagged.filter(grader=chosen)
    context = {
        "filters": filters,
        "kinds": KINDS,
        "unlabelled": REPORTED,
        "graders": by_grader(
            (name, findings, snapshot is not None and RUBRICS[rubric].grades == "session")
            for name, findings, rubric, snapshot in rows
        ),
        "rows": paged(request, flagged),
        "choices": {
            "rubric": list({s.rubric.key: s.rubric.title for s in all_series(project)}.items()),
            "audit": list(AUDIT_CODES.items()),
        },
    }
    return page(request, project, "audit.html", context)
