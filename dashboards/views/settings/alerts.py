"""Where a project's alerts go, and each delivery."""

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.alerts import channels, sending
from dashboards.forms.team import ChannelForm
from dashboards.responses import full_url
from dashboards.views.common import admin_view, ids, page, paged
from evaluations.core.errors import Refusal
from evaluations.models import Project


@admin_view
def alerts(request: HttpRequest, project: Project) -> HttpResponseBase:
    form, secret = ChannelForm(request.POST if "target" in request.POST else None), ""
    if form.is_valid():
        try:
            secret = channels.add(project, base_url=full_url(request, "/").rstrip("/"), **form.cleaned_data).secret
            form = ChannelForm()
        except Refusal as refusal:
            form.add_error("target", str(refusal))
    if request.method == "POST" and not form.is_bound and not secret:
        _act(request, project)
        return redirect("alerts", project.slug)
    deliveries = project.deliveries.select_related("job").prefetch_related("alerts").order_by("-pk")
    context = {"form": form, "secret": secret, "channels": project.channels.order_by("pk")}
    return page(request, project, "projects/alerts.html", context | {"rows": paged(request, deliveries, 25)})


def _act(request: HttpRequest, project: Project) -> None:
    with transaction.atomic():
        project.channels.filter(pk__in=ids(request.POST.getlist("remove"))).delete()
        for channel in project.channels.filter(pk__in=ids(request.POST.getlist("test"))):
            sending.queue(channel)
        sending.retry(project, ids(request.POST.getlist("retry")))
