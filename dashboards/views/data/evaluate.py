"""Starting the critic, the result evaluator and sprint QA, and what they have examined."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from dashboards.forms.evaluate import FORMS
from dashboards.queries import lists
from dashboards.views.common import page, paged, project_view
from dashboards.views.data.artifacts import detail_of
from dashboards.views.data.judging import model_state
from evaluations.core.errors import Refusal
from evaluations.models import Project
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.services import allowed_origins


@project_view
def start(request: HttpRequest, project: Project) -> HttpResponseBase:
    protocol = chosen if (chosen := request.GET.get("protocol", "")) in FORMS else "output"
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = FORMS[protocol](data, files, model_state().get("name", ""))
    if form.is_valid():
        try:
            # Real runs never go into the demo, which is there to be deleted.
            target = Project.named(DEFAULT_SLUG) if project.is_demo and request.user.is_superuser else project
            upload = form.start(target, request.user.pk)
            return redirect(upload.result_url())
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    rows = paged(request, lists.examined(project))
    runs = project.runs.in_bulk([artifact.latest for artifact in rows if artifact.latest])
    context = {
        "protocol": protocol,
        "protocols": {key: kind.title for key, kind in FORMS.items()},
        "form": form,
        "origins": allowed_origins.allowed() if protocol == "sprint" else None,
        "rows": rows,
        "examined": [(artifact, runs.get(artifact.latest)) for artifact in rows],
    }
    return page(request, project, "judging/start.html", context, 400 if form.errors else 200)


@project_view
def examined(request: HttpRequest, project: Project, pk: int, kind: str) -> HttpResponseBase:
    artifact = get_object_or_404(project.artifacts.select_related("snapshot"), kind=kind, pk=pk)
    return page(request, project, "judging/examined.html", detail_of(artifact))
