from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field, create_model

from dashboards.api.common.auth import project_for
from dashboards.api.common.errors import ApiError
from dashboards.api.common.inputs import Id
from dashboards.api.common.outputs import Out, json_response
from dashboards.api.common.selection import Narrowing, WhichSeries
from dashboards.api.common.shapes import Difference, Run
from dashboards.services import comparison, results
from evaluations.core.errors import Refusal

router = Router(tags=["Comparison"])
_SIDES: dict[str, Any] = {
    f"{side}_{name}": (field.annotation, field) for side in "ab" for name, field in Narrowing.model_fields.items()
}
Sides: Any = create_model("Sides", **_SIDES)


class Chosen(BaseModel):
    run: list[Id] = Field(min_length=2, max_length=comparison.MOST_RUNS, description="Changes are from the first.")
    differences: bool = Field(False, description="Leave out what is the same in all.")


class Row(Out):
    values: list[float | str | None]
    changes: list[float | None]


class TitledRow(Row):
    title: str
    judgements: list[str] = Field(description="For each change: `better`, `worse` or empty.")


class BugRow(Out):
    id: int
    title: str
    present: list[bool]
    change: str


class SkillDiff(Out):
    run: int
    lines: list[str] | None = Field(description="A unified diff from the first run's SKILL.md, if both are stored.")


class Comparison(Out):
    table: list[TitledRow] = []
    runs: list[Run]
    scores: dict[str, Row]
    metrics: dict[str, Row]
    labels: dict[str, Row]
    bugs: list[BugRow]
    cautions: list[str]
    diffs: list[SkillDiff]


class GroupRow(Out):
    title: str
    size: Difference
    judgement: str = Field(description="`better` or `worse` only where the interval leaves out zero.")


class BugShares(Out):
    id: int
    title: str
    shares: list[float]


class Groups(Out):
    rubric: str
    judge: str
    sizes: list[int]
    shared: int = Field(description="How many runs are in both. They count only in the smaller group.")
    paired: bool = Field(False, description="Whether each case was set against itself.")
    sentence: str = ""
    cautions: list[str] = []
    scores: list[GroupRow]
    metrics: list[GroupRow]
    bugs: list[BugShares]


@router.get("/projects/{slug}/compare", response=Comparison)
def compare_runs(request: HttpRequest, slug: str, chosen: Query[Chosen]) -> HttpResponse:
    """Return what `evalsite compare --json` prints, with cautions and the changes to a skill's text."""
    project, ids = project_for(request, slug), list(dict.fromkeys(chosen.run))
    try:
        runs = comparison.load(project.runs.all(), ids)
    except Refusal as refusal:
        raise ApiError(404 if len(ids) > 1 else 422, str(refusal)) from refusal
    diffs = [diff | {"run": diff["run"].pk} for diff in comparison.skill_diffs(runs)]
    more = results.as_shown(runs, chosen.differences) | {"diffs": diffs}
    return json_response(results.side_by_side(runs, chosen.differences) | more)


@router.get("/projects/{slug}/compare/groups", response=Groups)
def compare_groups(request: HttpRequest, slug: str, which: Query[WhichSeries], sides: Query[Sides]) -> dict[str, Any]:
    """Compare the runs that fit the `b_` filters against those that fit the `a_` filters, within one series."""
    series, runs = which.of(project_for(request, slug))
    given = sides.model_dump(exclude_defaults=True)
    filters = [{name[2:]: value for name, value in given.items() if name[0] == side} for side in "ab"]
    if not all(filters):
        raise Refusal("Give each group a filter, such as a_label=model=small and b_label=model=large.")
    one, other = (Narrowing(**chosen) for chosen in filters)
    chosen_by = [comparison.group_labels(group.label, group.subject) for group in (one, other)]
    return series.key | comparison.groups(series, one.apply(runs), other.apply(runs), chosen_by)
