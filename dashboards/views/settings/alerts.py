"""Where a project's alerts go, and each delivery."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.alerts import channels, sending
from dashboards.forms.team import ChannelForm
from dashboards.responses import full_url
from dashboards.views.common import admin_view, ids, page, paged
from evaluations.core.errors import Refusal
from evaluations.models import Job, Project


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
    deliveries = project.deliveries.select_related("job", "channel").prefetch_related("alerts").order_by("-pk")
    context = {"form": form, "secret": secret, "channels": project.channels.order_by("pk")}
    rows = paged(request, deliveries, 25)
    unsent = [row.job for row in rows if row.job.status in (Job.Status.QUEUED, Job.Status.RUNNING)]
    seconds = min((10 if job.error else 1 for job in unsent), default=0)
    return page(request, project, "projects/alerts.html", context | {"rows": rows, "look_again_in": seconds})


def _act(request: HttpRequest, project: Project) -> None:
    with transaction.atomic():
        for channel in project.channels.filter(pk__in=ids(request.POST.getlist("remove"))):
            messages.success(request, f"Alerts no longer go to {channel.title}.")
            channel.delete()
        for channel in project.channels.filter(pk__in=ids(request.POST.getlist("test"))):
            sending.queue(channel)
        sending.retry(project, ids(request.POST.getlist("retry")))
