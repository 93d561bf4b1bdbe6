"""A project's own rubrics."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.forms.rubrics import RubricForm
from dashboards.views.common import page, project_view, refusals_shown
from evaluations.models import Project
from evaluations.readers.own.definition import as_yaml
from evaluations.services import edits


@project_view
def rubrics(request: HttpRequest, project: Project) -> HttpResponseBase:
    if "delete" in request.POST:
        with refusals_shown(request):
            edits.delete_rubric(project, request.POST["delete"])
            messages.success(request, "The rubric is deleted.")
        return redirect("rubrics", project.slug)
    current = project.current_versions()
    changing = current.get(request.GET.get("rubric", ""))
    form = RubricForm(request.POST or None, changing.definition if changing else None, list(current))
    if form.is_valid():
        version = edits.define_rubric(project, form.definition)
        messages.success(request, "Nothing was changed." if version == changing else f"Saved {version}.")
        return redirect("rubrics", project.slug)
    used = set(project.runs.filter(rubric__in=current).order_by().values_list("rubric", flat=True).distinct())
    listed = []
    for key, version in sorted(current.items()):
        versions = [(each, as_yaml(each.definition)) for each in reversed(project.rubric_history) if each.key == key]
        listed.append({"rubric": project.rubric(key), "current": version, "versions": versions, "is_used": key in used})
    context = {"listed": listed, "form": form, "changing": changing}
    return page(request, project, "projects/rubrics.html", context, 400 if form.errors else 200)
