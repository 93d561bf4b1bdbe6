"""The shapes that several routers give."""

from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpResponse
from pydantic import BeforeValidator, Field

from dashboards.api.common.inputs import Page, one_of
from dashboards.api.common.outputs import Out, Time, json_response
from dashboards.queries.paging import by_ids
from evaluations import models
from evaluations.services.export import run_json

ROLES = {role.name.lower(): role for role in models.Role}
RoleName = Annotated[str, one_of(ROLES)]
RoleShown = Annotated[RoleName, BeforeValidator(lambda role: models.Role(role).name.lower())]


class Reported(Out):
    overall: float | None
    band: str | None


class Finding(Out):
    code: str
    message: str


class SaidBug(Out):
    description: str
    reproduction: str
    classification: str


class SaidRecommendation(Out):
    title: str
    file: str
    current_behavior: str
    desired_behavior: str
    metric_to_watch: str


class Run(Out):
    id: int
    rubric: str
    judge: str
    name: str
    subject: str
    case: str = Field("", description="The task that it attempted. Runs of one case can be paired.")
    occurred_at: Time
    time_source: str
    labels: dict[str, str]
    excluded: bool
    previous: int | None = Field(description="The run that this one grades again.")
    overall: float | None = Field(description="Recomputed from the scores and the weights.")
    default_overall: float | None = Field(description="With the rubric's own weights.")
    previous_overall: float | None
    band: str
    severity: str | None
    scores: dict[str, float | None] = Field(description="By criterion. Null is unscored.")
    weights: dict[str, float]
    justifications: dict[str, str]
    reported: Reported = Field(description="What the judge itself stated.")
    audit: list[Finding]
    metrics: dict[str, Any]
    reported_metrics: dict[str, Any]
    bugs: list[SaidBug]
    recommendations: list[SaidRecommendation]
    details: dict[str, Any] = Field(description="What is the rubric's own.")
    warnings: list[str]


class RunDetail(Run):
    url: str
    artifact_id: int | None
    version_id: int | None = Field(description="The stored version that it graded, which others can judge too.")


class Original(Out):
    id: int
    role: str
    path: str
    size: int
    sha256: str


class Difference(Out):
    before: float | None
    after: float | None
    change: float | None
    low: float | None = Field(description="With `high`, a 95% interval for the change.")
    high: float | None
    runs_before: int
    runs_after: int


def run_page(
    project: models.Project, runs: QuerySet[models.Run], page: Page, justifications: bool = True
) -> HttpResponse:
    loaded = models.Run.objects.select_related("revision", "snapshot").defer("snapshot__manifest")
    rows = by_ids(runs, loaded.prefetch_related("labels"))
    left_out: dict[str, Any] = {} if justifications else {"justifications": {}}
    items = [run_json(run) | left_out for run in rows[page.offset : page.offset + page.limit]]
    return json_response({"items": items, "count": len(rows)})


def run_detail(run: models.Run, status: int = 200) -> HttpResponse:
    links = {"url": run.get_absolute_url(), "artifact_id": run.artifact_id, "version_id": run.snapshot_id}
    response = json_response(run_json(run) | links)
    response.status_code = status
    return response
