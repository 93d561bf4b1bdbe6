"""What an export's row must be like for every page to show it. What is recomputed is not read at all."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Mark = float  # `rows` checks it against its rubric's scale.
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Key = Annotated[str, Field(pattern=r"^[0-9a-f]{64}(-[0-9a-f]{12})?$")]
Words = Annotated[str, Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class Risk(_Strict):
    item: str
    severity: str


class Check(_Strict):
    name: str
    passed: bool | None
    evidence: str
    score: float | None
    counts: bool


class WrongTotal(_Strict):
    what: str
    stated: float
    found: float


class Source(_Strict):
    tool: Words
    labels: dict[str, str] = {}


class Details(_Strict):
    """The details that rubrics, judges and pages look inside. Any other is only ever shown."""

    domain: str = ""
    path: str = ""
    reason: str = ""
    decision_note: str = ""
    still_open: str = ""
    next_step: str = ""
    source_reliability: str = ""
    iteration: int = 0
    weaknesses: list[str] = []
    limitations: list[str] = []
    screenshots: list[str] = []
    risks: list[Risk] = []
    steps: list[dict[str, str]] = []
    issues: dict[str, str] = {}
    provenance: dict[str, Any] = {}
    other: dict[str, Any] = {}
    checks: list[Check] = []
    wrong_totals: list[WrongTotal] = []
    source: Source = Source(tool="none")
    definition: dict[str, Any] = {}


class Bug(_Strict):
    description: Words
    reproduction: str = ""
    classification: Annotated[str, Field(max_length=40)] = ""
    key: str = ""
    known_id: str = ""


class Recommendation(_Strict):
    title: Words
    file: str = ""
    current_behavior: str = ""
    desired_behavior: str = ""
    metric_to_watch: str = ""


class Reported(_Strict):
    overall: float | None = None
    band: Annotated[str, Field(max_length=40)] | None = None


class Stated(_Strict):
    name: str = ""
    variant: str = ""
    version: str = ""
    date: str | None = None
    unread_date: str = ""
    overall: Annotated[str, Field(pattern=r"^-?[0-9]+(\.[0-9]+)?(E[-+]?[0-9]{1,3})?$", max_length=600)] | None = None
    weights: dict[str, Annotated[float, Field(ge=0, le=1000)]] = {}
    passed: dict[str, bool] = {}
    measured: list[str] = []


class Identity(_Strict):
    key: Key
    digest: Digest
    narrative: Digest | None = None
    previous: Key | None = None
    seal: str = ""


class Row(_Strict):
    rubric: str
    judge: Annotated[str, Field(min_length=1, max_length=110)]
    name: Words
    subject: str = ""
    case: str | None = None
    occurred_at: str
    time_source: str = "report"
    labels: dict[str, str] = {}
    excluded: bool = False
    edited_at: str | None = None
    scores: dict[str, Mark | None]
    justifications: dict[str, str] = {}
    reported: Reported = Reported()
    previous_overall: Mark | None = None
    metrics: dict[str, Any] = {}
    reported_metrics: dict[str, Any] = {}
    bugs: list[Bug] = []
    recommendations: list[Recommendation] = []
    details: Details = Details()
    warnings: list[str] = []
    stated: Stated
    identity: Identity
