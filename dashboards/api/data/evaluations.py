"""Starting evaluations through the pages' own forms. Nothing that is sent is ever executed."""

import json
from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.datastructures import MultiValueDict
from ninja import File, Form, Query, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from dashboards.api.common.auth import author, caller_of, project_for
from dashboards.api.common.errors import invalid
from dashboards.api.common.inputs import Body, Case, Page, Words, checked, one_of
from dashboards.api.common.lists import Listed, listed
from dashboards.api.common.outputs import Out
from dashboards.api.common.selection import OnScale
from dashboards.api.common.shapes import RunDetail, run_detail
from dashboards.api.data.uploads import Receipt, receipt
from dashboards.forms.evaluate import FORMS
from dashboards.forms.manual import ManualForm
from dashboards.services import grading
from evaluations.core import limits
from evaluations.core.evidence import Evidence
from evaluations.models import Project, Role, Snapshot
from evaluations.rubrics import Rubric
from evaluations.rubrics.critic import TYPES
from evaluations.services import judging

_OWN_RUBRIC = "One of the project's own rubrics, in place of the usual one."
router = Router(tags=["Evaluations"])


class Start(BaseModel):
    judge: Literal["rules", "model"] = "rules"
    subject: str = Field("", max_length=500, description="What its series follows. Default: its name.")
    case: Case = ""
    label: list[str] = Field([], max_length=100, description="KEY=VALUE. Repeat it for more.")


class OutputStart(Start):
    text: str = Field("", description="Instead of `file`.")
    type: Annotated[str, one_of(TYPES)] | None = Field(None, description="Default: detected.")


class ResultStart(Start):
    path: list[Words] = Field([], description="Each file's path in the analysis, in order, if it has folders.")


class SprintStart(Start):
    text: str = Field("", description="The contract, instead of `file`.")
    url: Words = Field("", description="The app's address. Default: the contract's server.")
    variable: list[Words] = Field([], max_length=100, description="NAME=VALUE, for ${NAME} in steps.")


class RuleCheck(Out):
    key: str
    finding: str
    met: float


class Criterion(Out):
    key: str
    title: str
    score: float | None = Field(description="By the rules.")
    evidence: str
    checks: list[RuleCheck]
    advice: list[str]


class GivenScore(Body):
    score: OnScale | None = Field(description="On the rubric's scale. For a sprint, 10 passes and 0 fails.")
    evidence: str = Field("", max_length=10_000)
    weight: float | None = Field(None, ge=0, le=1, description="A share of 1, where the rubric lets its judge choose.")


class ByHand(Body):
    scores: dict[str, GivenScore] = Field(max_length=50, description="By criterion. One that is left out is unscored.")
    rubric: str = Field("", max_length=40, description=_OWN_RUBRIC)


class ByModel(Body):
    samples: int = Field(1, ge=1, le=judging.MOST_SAMPLES)
    rubric: str = Field("", max_length=40, description=_OWN_RUBRIC)


def _start(
    request: HttpRequest, project: Project, protocol: str, data: dict[str, Any], **files: Any
) -> Status[dict[str, Any]]:
    sent = MultiValueDict({name: parts for name, parts in files.items() if any(parts)})
    for one in sent.getlist("file"):
        limits.REPORT_BYTES.check(one.size)  # Before the form reads it into memory.
    # A model is always offered, so that the refusal says what to set where there is none.
    form = FORMS[protocol](data | {"labels": "\n".join(data["label"])}, sent, "model")
    checked(form, {"labels": "label"})
    return Status(202, receipt(form.start(project, caller_of(request).user.pk)))


@router.post("/projects/{slug}/evaluations/output", response={202: Receipt})
def evaluate_output(
    request: HttpRequest, slug: str, start: Form[OutputStart], file: File[UploadedFile | None] = None
) -> Status[dict[str, Any]]:
    """Code, a report, a plan or a table. The answer is an upload to wait on, which the rules finish at once."""
    return _start(request, project_for(request, slug, Role.EDITOR), "output", start.model_dump(), file=[file])


@router.post("/projects/{slug}/evaluations/result", response={202: Receipt})
def evaluate_result(
    request: HttpRequest, slug: str, start: Form[ResultStart], file: File[list[UploadedFile]]
) -> Status[dict[str, Any]]:
    """Evaluate an analysis, as an archive or as its files. Its code is read, never run."""
    project = project_for(request, slug, Role.EDITOR)
    if start.path and len(start.path) != len(file):
        raise invalid([("path", "Give one for each file, or none")])
    return _start(request, project, "result", start.model_dump() | {"paths": json.dumps(start.path)}, folder=file)


@router.post("/projects/{slug}/evaluations/sprint", response={202: Receipt})
def evaluate_sprint(
    request: HttpRequest, slug: str, start: Form[SprintStart], file: File[UploadedFile | None] = None
) -> Status[dict[str, Any]]:
    """Evaluate a sprint. A browser carries out the contract, at an origin that a site administrator has listed."""
    data = start.model_dump() | {"variables": "\n".join(start.variable)}
    return _start(request, project_for(request, slug, Role.EDITOR), "sprint", data, file=[file])


def _version(request: HttpRequest, slug: str, pk: int, least: Role) -> Snapshot:
    return get_object_or_404(grading.versions_of(project_for(request, slug, least)), pk=pk)


@router.get("/projects/{slug}/versions/{int:id}/criteria", response=Listed[Criterion])
def list_criteria(request: HttpRequest, slug: str, id: int, page: Query[Page]) -> dict[str, Any]:
    """List what the rules find in a stored version, and what would raise each score."""

    def shape(row: dict[str, Any]) -> dict[str, Any]:
        criterion, score = row["criterion"], row["score"]
        return row | {"key": criterion.key, "title": criterion.title, "score": score.value, "evidence": score.evidence}

    return listed(grading.criteria_of(judging.evidence_on(_version(request, slug, id, Role.VIEWER))), page, shape)


@router.post("/projects/{slug}/versions/{int:id}/by-model", response={202: Receipt})
def judge_by_model(request: HttpRequest, slug: str, id: int, body: ByModel) -> Status[dict[str, Any]]:
    version = _version(request, slug, id, Role.EDITOR)
    return Status(202, receipt(judging.start_model(version, body.samples, caller_of(request).user.pk, body.rubric)))


@router.post("/projects/{slug}/versions/{int:id}/by-hand", response={201: RunDetail})
def judge_by_hand(request: HttpRequest, slug: str, id: int, body: ByHand) -> HttpResponse:
    """Stores a run whose judge is `manual`. Each score needs its evidence."""
    version = _version(request, slug, id, Role.EDITOR)
    evidence = grading.evidence_to_judge(version, body.rubric)
    scores = _filled(version.artifact.project.rubric(evidence.rubric), evidence, body.scores).scores()
    return run_detail(grading.save_by_hand(version, evidence, scores, author(request), caller_of(request).user.pk), 201)


def _filled(rubric: Rubric, evidence: Evidence, scores: dict[str, GivenScore]) -> ManualForm:
    data: dict[str, Any] = {}
    form = ManualForm(rubric, None, evidence.weights, data, evidence.variant)
    keys = [criterion.key for criterion in form.criteria]
    data.update({name: field.initial for name, field in form.fields.items()})
    for key, given in scores.items():
        if key not in keys:
            raise invalid([("scores", f"The criteria here are {', '.join(keys)}")])
        data.update({key: None if given.score is None else f"{given.score:g}", f"{key}-evidence": given.evidence})
        if given.weight is not None:
            if not form.rubric.judge_sets_weights:
                raise invalid([(f"scores.{key}.weight", "This rubric's weights are fixed")])
            data[f"{key}-weight"] = given.weight * 100
    checked(form, {name: f"scores.{name.replace('-', '.')}" for name in form.fields})
    return form
