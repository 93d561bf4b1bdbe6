"""What a bug and a recommendation look like, coming and going."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from dashboards.analysis import fixes
from dashboards.analysis.measures import naming
from dashboards.api.common.inputs import Body, Case, Day, Id, Words, one_of
from dashboards.api.common.outputs import Name, Out, Time
from dashboards.api.common.selection import RubricKey
from dashboards.api.common.shapes import SaidBug
from dashboards.models import Topic

_STATUSES = Topic.STATUSES
_GUESSED = "`measure` or `direction` while that is a guess, or else empty. Send `measure` and `better` to settle it."
_MEASURE = "`overall`, a criterion, a metric, `map.key` or `a / b`."
_WARNINGS = "What about its measure is a guess, and why no verdict can come."
Way = Annotated[str, one_of([naming.HIGHER, naming.LOWER])]
Priority = Annotated[int, one_of(Topic.Priority.values), Field(description="1 is urgent and 4 is low.")]


class TopicFilters(BaseModel):
    q: Words = ""
    status: (
        Annotated[str, one_of(["to_do", "regressed", "past", *_STATUSES["bug"], *_STATUSES["recommendation"]])] | None
    ) = None
    owner: Id | Literal["none", "me"] | None = Field(None, description="A person's id, `none` or `me`.")
    case: Case = Field("", description="Only those that a run of this case raises.")
    triaged: bool | None = Field(None, description="Whether someone has ruled on its likely repeats.")


class WatchedSeries(Out):
    rubric: str
    judge: str
    subject: str | None = Field(None, description="Null for every subject.")


class Mark(Out):
    name: str = Field(description="`may_be_covered` or `may_be_back`.")
    other: int = Field(description="The fix that may cover it, or the bug that it resembles or that resembles it.")


class Tracked(Out):
    id: int
    kind: str = ""
    origin: str = Field("report", description="`report`, `person`, `check`, or `lint` for the skill rules' advice.")
    title: str
    status: str
    owner: str | None
    version: int = Field(description="Send it with a change, to be told if someone else got there first.")
    fixed_at: Time | None
    commit: str
    runs: int
    share: float = Field(description="Of the runs of its series.")
    first_seen: Time | None
    last_seen: Time | None
    similar: list[int] = Field(description="The three likeliest repeats, best first.")
    triaged: bool
    merged_into: int | None
    url: str
    priority: Priority = Topic.Priority.NORMAL.value
    due: date | None = None
    measure: str = ""
    better: str = ""
    guessed: str = Field("", description=_GUESSED)
    series: WatchedSeries | None = None
    verdict: str = Field("", description=f"Empty until it is fixed, then one of {', '.join(Topic.VERDICTS)}.")
    mark: Mark | None = None


class Bug(Tracked):
    classification: str


class BugDetail(Bug):
    warnings: list[str] = Field([], description=_WARNINGS)


class SaidInRun(SaidBug):
    run: int


class ReportedBug(Out):
    id: int
    title: str
    status: str
    owner: str | None
    classification: str
    runs: int
    share: float
    first_seen: Time | None
    last_seen: Time | None
    occurrences: list[SaidInRun]
    similar: list[int]
    likely: list[int] = Field(description="Those of `similar` that are probably repeats.")


class BugReport(Out):
    bugs: list[ReportedBug]
    similarity: str = Field(description="The method that found the similar ones.")


class Recommendation(Tracked):
    file: str
    pull_request: str
    suggested: Name | None = Field(description="The owner that the path rules suggest.")


class RecommendationDetail(Recommendation):
    issue_url: str | None = Field(description="Opens a GitHub issue for it.")
    warnings: list[str] = Field([], description=_WARNINGS)


class Measured(Out):
    run: int
    value: float


class Seen(Out):
    before: int
    of_before: int
    since: int
    of_since: int


class Verdict(Out):
    verdict: str = Field(description="Empty until someone says which way is better.")
    measure: str
    better: str
    before: list[Measured]
    after: list[Measured]
    is_final: bool
    paired: bool = Field(False, description="Whether each case was set against its own earlier runs.")
    most_after: int = Field(fixes.WINDOW, description="How many runs after the fix are compared in the end.")
    guessed: str = Field("", description=_GUESSED)
    series: WatchedSeries | None = None
    raised: Seen | None = Field(None, description="The runs that make the recommendation.")
    above_zero: Seen | None = Field(None, description="The runs that have the fault, if the measure counts one.")
    plain_count: str = Field("", description="Those two, in words.")
    warnings: list[str] = Field(
        [], description="What is a guess, why no verdict can come, and which runs are left out."
    )
    alongside: list[int] = Field(description="Other recommendations that shipped within these runs.")


class SeriesChange(Body):
    rubric: RubricKey
    judge: Words
    subject: Words | None = None


class Change(Body):
    """Only what is sent changes. Null clears a field."""

    version: int | None = Field(None, ge=0, lt=2**31, description="409 if one of these fields was changed after it.")
    title: Words | None = None
    owner: Words | None = Field(None, description="A name. It needs no account.")
    fixed_at: Words | None = Field(None, description="A date or a time. Default: that of its last fix, or else now.")
    commit: Words | None = None
    priority: Priority | None = None
    due: Day | None = None
    measure: Words | None = Field(None, description=_MEASURE)
    series: SeriesChange | None = Field(None, description="The runs to watch. It cannot be cleared.")
    better: Way | None = None


class BugChange(Change):
    status: Annotated[str, one_of(_STATUSES["bug"])] | None = None
    classification: Annotated[str, one_of(Topic.CLASSIFICATIONS)] | None = None


class RecommendationChange(Change):
    status: Annotated[str, one_of(_STATUSES["recommendation"])] | None = None
    file: Words | None = None
    pull_request: Words | None = None


class NewBug(Body):
    title: str = Field(max_length=500, pattern=r"\S")
    owner: str = Field("", max_length=150)
    priority: Priority | None = None
    due: Day | None = None
    measure: str = Field("", max_length=200, description=_MEASURE)
    better: Way | None = Field(None, description="Default: the way that the measure is known to be better.")


class NewRecommendation(NewBug):
    file: str = Field("", max_length=500)
