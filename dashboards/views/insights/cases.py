"""The list of cases, where two that are the same can be joined."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.queries import lists
from dashboards.queries.filters import case_choices
from dashboards.views.common import ids, page, paged, project_view, refusals_shown
from evaluations.core.errors import quote
from evaluations.models import Project
from evaluations.services import edits


@project_view
def cases(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.method == "POST":
        with refusals_shown(request):
            _change(request, project)
        return redirect("cases", project.slug)
    context = {
        "rows": paged(request, lists.cases(project)),
        "names": case_choices(project.runs.all()),
        "joins": project.joined_cases.all(),
    }
    return page(request, project, "versions/cases.html", context)


def _change(request: HttpRequest, project: Project) -> None:
    if "part" not in request.POST:
        joined = edits.join_cases(project, request.POST.get("case", ""), request.POST.get("into", ""))
        messages.success(request, f"{quote(joined.case)} now counts as {quote(joined.into)}, in later uploads too.")
    for joined in project.joined_cases.filter(pk__in=ids(request.POST.getlist("part"))):
        edits.part_case(joined)
        messages.success(request, f"{quote(joined.case)} is a case of its own again.")
