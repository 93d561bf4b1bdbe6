from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from dashboards.api.common.auth import project_for
from dashboards.api.common.inputs import Body, Page, Words
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out, Time, json_response
from dashboards.api.common.selection import WhichSeries
from dashboards.services import results
from dashboards.versions import sides
from evaluations.models import Role

router = Router(tags=["Comparison"])
By = Annotated[str, Field(max_length=40, description="A label's key. Default: `version`, or else `commit`.")]


class Sides(BaseModel):
    base: list[Words] = Field([], max_length=20, description="KEY=VALUE. Default: the baseline, or the version before.")
    new: list[Words] = Field([], max_length=20, description="KEY=VALUE. Default: the latest version.")


class CaseChange(Out):
    """`subject`, `arm` and `model` are there only where they differ among the runs."""

    case: str
    subject: str = ""
    arm: str = ""
    model: str = ""
    base: float | None
    new: float | None
    change: float | None


class MeasureChange(Out):
    base: float | None
    new: float | None
    change: float | None
    interval: list[float] | None = Field(description="95% for the overall. The rest are widened for their number.")
    n: int = Field(description="The cases that both sides scored.")
    wins: int
    losses: int
    ties: int
    verdict: Literal["better", "worse", "higher", "lower", "unclear", "too_few"]


class BrokenCheck(Out):
    case: str
    check: str
    run: int


class ChangedBug(Out):
    id: int
    title: str
    runs: int
    of: int


class VersionComparison(Out):
    rubric: str
    judge: str
    subject: str = Field("", description="The suite, for another tool's cases.")
    base: str
    new: str
    sentence: str
    method: str
    paired: bool
    cases: list[CaseChange] = Field(description="From the worst change to the best.")
    overall: MeasureChange = Field(description="Only this gives the verdict.")
    criteria: dict[str, MeasureChange]
    metrics: dict[str, MeasureChange]
    unsteady: list[str] = Field(description="The cases whose repeats differ by a tenth of the scale or more.")
    more_cases: int | None = Field(description="About how many would settle an unclear change of this size.")
    advice: str
    cautions: list[str]
    broken_checks: list[BrokenCheck] = Field(description="What passed on the base and fails now.")
    new_bugs: list[ChangedBug] = Field(description="The 20 most widespread, as with `gone_bugs`.")
    gone_bugs: list[ChangedBug]
    diff_url: str | None


class VersionLevel(Out):
    name: str
    started: Time
    runs: int
    cases: int = Field(description="Those with a fully scored run.")
    mean: float | None = Field(description="The overall, allowing for which cases it ran.")
    margin: float | None = Field(description="Half of a 95% interval.")


class Baseline(Body):
    by: By = ""
    value: str = Field(max_length=200, description="Empty for none.")


@router.get("/projects/{slug}/compare/versions", response=VersionComparison)
def compare_versions(request: HttpRequest, slug: str, which: Query[WhichSeries], chosen: Query[Sides]) -> HttpResponse:
    """Return what `evalsite compare --base --new --json` prints. A run must fit one value of every key of its side."""
    project = project_for(request, slug)
    return json_response(results.compare_versions(project, chosen.base, chosen.new, **which.model_dump()))


@router.get("/projects/{slug}/trend/versions", response=Listed[VersionLevel])
def list_version_levels(
    request: HttpRequest, slug: str, which: Query[WhichSeries], page: Query[Page], by: By = ""
) -> dict[str, Any]:
    """List a series' versions, in the order of their first runs."""
    from dashboards.analysis.versions import levels_in
    from dashboards.versions.picking import Lineup

    lineup = Lineup(*which.of(project_for(request, slug)), by)
    rows = [vars(version) | {"cases": 0, "mean": None, "margin": None} for version in lineup.versions]
    for level in levels_in(lineup.frame, lineup.series.rubric, "overall", by):
        rows[level.place] |= vars(level)
    return listed(rows, page)


@router.get("/projects/{slug}/baseline", response=Baseline)
def get_baseline(request: HttpRequest, slug: str, by: By = "") -> dict[str, str]:
    return {"by": by, "value": sides.baseline_of(project_for(request, slug), by)}


@router.put("/projects/{slug}/baseline", response=Baseline)
def pin_baseline(request: HttpRequest, slug: str, body: Baseline) -> Baseline:
    """Pin the version that new ones are compared with by default."""
    sides.pin(project_for(request, slug, Role.EDITOR), body.by, body.value)
    return body
