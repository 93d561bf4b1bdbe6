"""How a request says which runs it means."""

from collections.abc import Iterable
from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationInfo
from pydantic_core import PydanticKnownError

from dashboards.api.common.auth import caller_of
from dashboards.api.common.inputs import Body, Case, Day, Id, Words
from dashboards.queries.filters import RunFilter, Series
from dashboards.services import results
from evaluations.models import Project, Run
from evaluations.rubrics import BUILT_IN


def _project_of(info: ValidationInfo) -> Project | None:
    """Return the caller's project. There is none where Evalsite's own code makes a model of checked values."""
    return caller_of(info.context["request"]).project if info.context else None


def _not_among(choices: Iterable[str]) -> PydanticKnownError:
    *others, last = map(repr, choices)
    return PydanticKnownError("literal_error", {"expected": f"{', '.join(others)} or {last}"})


def _check_rubric(key: object, info: ValidationInfo) -> object:
    project = _project_of(info)
    if project and not (isinstance(key, str) and project.has_rubric(key)):
        raise _not_among(project.rubrics)
    return key


def _check_audit_code(code: object, info: ValidationInfo) -> object:
    project = _project_of(info)
    if project and code not in (codes := ["any", *project.rubrics.audit_titles]):
        raise _not_among(codes)
    return code


def _check_score(score: float, info: ValidationInfo) -> float:
    project = _project_of(info)
    if project is None or score in (scale := project.rubrics.widest_scale):
        return score
    if score < scale.lowest:
        raise PydanticKnownError("greater_than_equal", {"ge": scale.lowest})
    raise PydanticKnownError("less_than_equal", {"le": scale.highest})


# What these allow depends on the project, so the API's schema can give only examples.
OnScale = Annotated[float, AfterValidator(_check_score)]
RubricKey = Annotated[str, Field(examples=list(BUILT_IN)), BeforeValidator(_check_rubric)]
AuditCode = Annotated[str, Field(examples=["any", *BUILT_IN.audit_titles]), BeforeValidator(_check_audit_code)]


class Narrowing(BaseModel):
    q: Words | None = Field(None, description="Words to find in the name, subject, case, domain or a label's value.")
    subject: Words | None = None
    case: Case | None = None
    band: Words | None = None
    domain: Words | None = None
    label: list[Annotated[Words, Field(pattern="=")]] = Field([], max_length=10, description="KEY=VALUE. All must fit.")
    audit: AuditCode | None = None
    since: Day | None = Field(None, description="The first day, in the server's time zone.")
    until: Day | None = Field(None, description="The last day.")
    upload: Id | None = None
    batch: Words | None = Field(None, description="One version of a suite, as the Runs page links to it.")

    def apply(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        for label in self.label:
            runs = RunFilter({"label": label}).apply(runs)
        return RunFilter(self.model_dump(exclude={"label"})).apply(runs)


class Filters(Narrowing):
    rubric: RubricKey | None = None
    judge: Words | None = None
    state: Literal["included", "excluded"] | None = Field(None, description="Whether it counts in trends.")


class StrictFilters(Filters, Body):
    pass


class WhichSeries(BaseModel):
    rubric: RubricKey | None = Field(None, description="Default: the first that has runs.")
    judge: Words | None = Field(None, description="Default: `reported`, if it has runs.")
    subject: Words | None = None
    case: Case | None = None

    def of(self, project: Project) -> tuple[Series, QuerySet[Run]]:
        return results.series_for(project, self.rubric, self.judge, self.subject, self.case)
