from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from dashboards.api.common.auth import project_for
from dashboards.api.common.errors import invalid
from dashboards.api.common.inputs import Id
from dashboards.api.common.selection import OnScale
from dashboards.api.insights.versions import VersionComparison
from dashboards.gate.decision import GateCheck, GatedRun
from dashboards.gate.rules import CHECKS
from dashboards.gate.service import run_gate, understood
from dashboards.gate.unchecked import LeftOut
from evaluations.core.storable import storable

router = Router(tags=["Gate"])


class GateQuery(BaseModel):
    rubric: str | None = None
    judge: str | None = None
    subject: str | None = None
    case: str | None = None
    label: list[str] = Field([], max_length=20, description="KEY=VALUE, on a run or on an upload that held it.")
    upload: Id | None = Field(None, description="Without this, a label or `all_uploads`, the latest upload counts.")
    all_uploads: bool = False
    every_run: bool = Field(False, description="Not only the latest of each artifact.")
    min_score: OnScale | None = Field(None, description="On the rubric's scale: 0 to 10 for the built-in ones.")
    min_band: list[str] = Field([], max_length=20, description="One for each rubric.")
    fail_on: list[str] = Field([], max_length=20, description=f"Any of {', '.join(CHECKS)}.")
    audit_code: list[str] = Field([], max_length=20, description="Fail on these audit findings alone.")
    against: list[str] = Field([], max_length=20, description="KEY=VALUE. Fail if worse than these, or too few.")
    allow_empty: bool = False
    allow_incomplete: bool = False
    allow_unread: bool = Field(False, description="Do not fail for a file that could not be read.")


class Gate(BaseModel):
    passed: bool
    project: str
    upload: int | None
    runs: list[GatedRun]
    checks: list[GateCheck]
    left_out: list[LeftOut] = []
    rubric_changes: list[str] = Field([], description="A sentence for each rubric that the gated upload changed.")
    comparisons: list[VersionComparison] = Field([], description="With `against`: one for each rubric and judge.")


@router.get("/projects/{slug}/gate", response=Gate, exclude_unset=True)
def get_gate(request: HttpRequest, slug: str, asked: Query[GateQuery]) -> dict[str, Any]:
    """Decide the gate, as `evalsite gate --json`. A gate that fails is still a 200, with `passed` false."""
    project = project_for(request, slug)
    if unknown := [name for name in request.GET if name not in GateQuery.model_fields]:  # Or a typo would pass it.
        raise invalid([(storable(name)[:100], "The gate has no such option") for name in unknown])
    return run_gate(project, *understood(asked.model_dump(), project))
