"""How a request says which runs it means."""

from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from dashboards.api.common.inputs import Body, Day, Id, Words, one_of
from dashboards.queries.filters import RunFilter, Series
from dashboards.services import results
from evaluations.models import Project, Run
from evaluations.rubrics import AUDIT_CODES, RUBRICS

RubricKey = Annotated[str, one_of(RUBRICS)]


class Narrowing(BaseModel):
    q: Words | None = Field(None, description="Words to find in the name, the subject, the domain or a label's value.")
    subject: Words | None = None
    band: Words | None = None
    domain: Words | None = None
    label: list[Annotated[Words, Field(pattern="=")]] = Field([], max_length=10, description="KEY=VALUE. All must fit.")
    audit: Annotated[str, one_of(["any", *AUDIT_CODES])] | None = None
    since: Day | None = Field(None, description="The first day, in the server's time zone.")
    until: Day | None = Field(None, description="The last day.")
    upload: Id | None = None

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

    def of(self, project: Project) -> tuple[Series, QuerySet[Run]]:
        return results.series_for(project, self.rubric, self.judge, self.subject)
