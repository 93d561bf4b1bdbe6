from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import Field

from dashboards import models
from dashboards.alerts import channels, sending
from dashboards.api.common.auth import project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Body, Page, checked, one_of
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import GONE, Out, Time
from dashboards.forms.team import ChannelForm
from dashboards.responses import full_url
from evaluations.models import Job, Project, Role

router = Router(tags=["Alerts (admin)"])
Kind = Annotated[str, one_of(models.Alert.Kind.values)]


class Channel(Out):
    id: int
    target: str = Field(description="A webhook's path is left out, since it is often its password.")
    kinds: list[Kind]
    created_at: Time


class ChannelWithSecret(Channel):
    secret: str = Field(description="It signs a webhook's messages, and cannot be shown again.")


class NewChannel(Body):
    target: str = Field(max_length=1000, description="An email address, or a webhook at a listed origin.")
    kinds: list[Kind] = Field(models.Alert.Kind.values, min_length=1, max_length=len(models.Alert.Kind))


class Alert(Out):
    kind: Kind
    text: str
    path: str


class Delivery(Out):
    id: int
    to: str
    status: Annotated[str, one_of(Job.Status.values)]
    tries: int
    error: str
    created_at: Time
    alerts: list[Alert] = Field(description="None for a test message.")


def _channel(channel: models.Channel) -> dict[str, Any]:
    return vars(channel) | {"target": str(channel)}


def _delivery(delivery: models.Delivery) -> dict[str, Any]:
    alerts = sorted(delivery.alerts.all(), key=lambda alert: alert.pk)
    fields = {"id": delivery.pk, "to": delivery.shown_as, "alerts": alerts, "tries": delivery.job.tries}
    return vars(delivery.job) | fields


def _deliveries(project: Project) -> QuerySet[models.Delivery]:
    return project.deliveries.select_related("job").prefetch_related("alerts").order_by("-pk")


@router.get("/projects/{slug}/channels", response=Listed[Channel])
def list_channels(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    return listed(project_for(request, slug, Role.ADMIN).channels.order_by("pk"), page, _channel)


@router.post("/projects/{slug}/channels", response={201: ChannelWithSecret})
def create_channel(request: HttpRequest, slug: str, body: NewChannel) -> Status[dict[str, Any]]:
    project = project_for(request, slug, Role.ADMIN)
    asked = checked(ChannelForm(body.model_dump()))
    return Status(201, _channel(channels.add(project, base_url=full_url(request, "/").rstrip("/"), **asked)))


@router.delete("/projects/{slug}/channels/{int:id}", response=GONE)
def delete_channel(request: HttpRequest, slug: str, id: int) -> None:
    get_object_or_404(project_for(request, slug, Role.ADMIN).channels, pk=id).delete()


@router.post("/projects/{slug}/channels/{int:id}/test", response={202: Delivery})
def send_test_message(request: HttpRequest, slug: str, id: int) -> Status[dict[str, Any]]:
    channel = get_object_or_404(project_for(request, slug, Role.ADMIN).channels, pk=id)
    return Status(202, _delivery(sending.queue(channel)))


@router.get("/projects/{slug}/deliveries", response=Listed[Delivery])
def list_deliveries(request: HttpRequest, slug: str, page: Query[Page]) -> dict[str, Any]:
    """List the alerts' messages, newest first."""
    return listed(_deliveries(project_for(request, slug, Role.ADMIN)), page, _delivery)


@router.post("/projects/{slug}/deliveries/{int:id}/retry", response={202: Delivery})
def retry_delivery(request: HttpRequest, slug: str, id: int) -> Status[dict[str, Any]]:
    project = project_for(request, slug, Role.ADMIN)
    if not sending.retry(project, [get_object_or_404(project.deliveries, pk=id).pk]):
        raise ApiError(409, "Only a delivery that has failed can be sent again.")
    return Status(202, _delivery(_deliveries(project).get(pk=id)))
