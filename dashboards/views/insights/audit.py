from django.http import HttpRequest, HttpResponseBase

from dashboards.analysis.audit import KINDS
from dashboards.queries.filters import RunFilter, all_series, case_choices
from dashboards.queries.paging import by_ids
from dashboards.services import grading
from dashboards.views.common import page, paged, project_view
from evaluations.core.report import REPORTED
from evaluations.models import Project


@project_view
def audit(request: HttpRequest, project: Project) -> HttpResponseBase:
    filters = RunFilter(request.GET)
    scope = RunFilter({key: value for key, value in request.GET.items() if key != "audit"}).apply(project.runs.all())
    flagged = grading.flagged(filters.apply(project.runs.all()), request.GET.get("grader"))
    context = {
        "filters": filters,
        "kinds": KINDS,
        "unlabelled": REPORTED,
        "graders": grading.graders(project, scope),
        "rows": paged(request, by_ids(flagged)),
        "choices": {
            "rubric": list({s.rubric.key: s.rubric.title for s in all_series(project)}.items()),
            "case": case_choices(project.runs.all()),
            "audit": list(project.rubrics.audit_titles.items()),
        },
    }
    return page(request, project, "audit.html", context)
