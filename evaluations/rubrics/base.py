"""What all rubrics share: criteria, bands, and the arithmetic that checks a judge."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Any

from evaluations.core.report import Report

Metrics = Mapping[str, Any]
INCOMPLETE = "INCOMPLETE"
TENTH = Decimal("0.1")
# Ways to say CONDITIONAL that would otherwise be taken for a plain acceptance.
CONDITIONAL_ALIASES = ("conditionally", "accept with", "accepted with", "accept conditional", "accept conditionally")
_COMMON_DETAILS = ("imported", "other", "provenance", "spread", "steps")  # Any rubric's report may have these.
SHARED_AUDIT_CODES = {
    "overall_mismatch": "Wrong overall",
    "band_mismatch": "Wrong band or verdict",
    "status_mismatch": "Wrong PASS or FAIL",
    "no_justification": "Score with no evidence",
}


@dataclass(frozen=True)
class Scale:
    """The range of a rubric's scores and of its overall."""

    lowest: float
    highest: float

    def __str__(self) -> str:
        return f"{self.lowest:g} to {self.highest:g}"

    def __contains__(self, score: float) -> bool:
        return self.lowest <= score <= self.highest

    @property
    def span(self) -> float:
        return self.highest - self.lowest

    @property
    def step(self) -> Decimal:
        """Return what an overall is rounded to. Tenths would be too coarse for a scale such as 0 to 1."""
        return TENTH if self.span > 2 else TENTH / 10

    def from_tenths(self, tenths: float) -> float:
        """Return the score that lies this many tenths of the way up the scale."""
        return self.lowest + tenths * (self.span / 10)

    def to_tenths(self, score: float) -> float:
        """Return how many tenths of the way up the scale a score lies."""
        return (score - self.lowest) / (self.span / 10)

    @staticmethod
    def covering(scales: Collection["Scale"]) -> "Scale":
        """Return the narrowest scale that holds all of these."""
        return Scale(min(scale.lowest for scale in scales), max(scale.highest for scale in scales))


OUT_OF_TEN = Scale(0, 10)


@dataclass(frozen=True)
class Criterion:
    label: str
    weight: float = 1
    aliases: tuple[str, ...] = ()
    lower_is_better: bool = False

    @cached_property
    def key(self) -> str:
        return self.label.lower().replace(" ", "_").replace("-", "_")

    @property
    def title(self) -> str:
        return f"{self.label} (lower is better)" if self.lower_is_better else self.label

    def merit(self, value: float, scale: Scale = OUT_OF_TEN) -> Decimal:
        """Return the score turned, if need be, so that higher is better."""
        if self.lower_is_better:
            return exact(scale.lowest) + exact(scale.highest) - exact(value)
        return exact(value)


@dataclass(frozen=True)
class Band:
    name: str
    tone: str  # One of great, good, fair, poor, failed and none: the colour on every page.
    floor: float | None = None  # Set where the overall alone leads to this band.
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """One audit code, raised once however many values it concerns."""

    code: str
    message: str
    gaps: dict[str, float] = field(default_factory=dict)  # Reported minus true, by what was measured.


@dataclass(frozen=True)
class Grade:
    overall: float | None
    default_overall: float | None
    band: str
    severity: str | None
    weights: dict[str, float]
    partial: bool
    audit: tuple[Finding, ...]
    reason: str = ""  # Why the band is what it is, where the overall does not show it.
    overall_note: str = ""  # Why the judge's overall differs from this one, where that is no mistake.


@dataclass(frozen=True)
class Verdict:
    band: str
    severity: str | None = None
    reason: str = ""


def exact(value: float) -> Decimal:
    return Decimal(str(value))


def rounded(value: Decimal | None, step: Decimal = TENTH) -> float | None:
    return None if value is None else float(value.quantize(step, ROUND_HALF_UP))


def weighted_mean(pairs: Iterable[tuple[Decimal, Decimal]]) -> Decimal | None:
    terms = list(pairs)
    total = sum(weight for _, weight in terms)
    return sum((value * weight for value, weight in terms), Decimal(0)) / total if total else None


class Rubric:
    """How one kind of artifact is graded. A subclass sets the attributes, and overrides what its protocol changes."""

    key: str
    title: str
    grades: str  # The kind of artifact.
    criteria: tuple[Criterion, ...]
    bands: tuple[Band, ...]  # Best first.
    failing_bands: tuple[str, ...]  # The names of the bands that fail a gate and `evaluate`.
    scale = OUT_OF_TEN
    details: dict[str, str] = {}  # Titles for the keys of `Report.details`, in page order.
    audit_codes: dict[str, str] = {}  # Titles for the codes that `audit` raises.
    history_title = ""  # Set where a run is best read beside its subject's other runs.
    judge_sets_weights = False
    needs_evidence = False
    pass_or_fail = False  # Each criterion scores the top of the scale or the bottom.
    is_known = True
    note = ""  # What to tell whoever looks at its runs.

    def tone(self, band: str | None) -> str:
        """Return the colour's name for one of this rubric's bands, and "none" for anything else."""
        for known in self.bands:
            if known.name == band:
                return known.tone
        return "none"

    def is_failing(self, band: str) -> bool:
        """Return whether a band fails a build. INCOMPLETE neither passes nor fails, and a foreign band never passes."""
        if band == INCOMPLETE:
            return False
        return band in self.failing_bands or all(known.name != band for known in self.bands)

    def criteria_of(self, variant: str = "") -> tuple[Criterion, ...]:
        return self.criteria

    def criteria_in(self, report: Report) -> tuple[Criterion, ...]:
        """Return the rubric's criteria for this report, then any that its judge added."""
        criteria = self.criteria_of(report.variant)
        return criteria + extra_criteria(report.scores, criteria)

    def detail_titles(self, report: Report) -> dict[str, str]:
        """Return a title for each of the report's details that is the rubric's own, in page order."""
        return self.details

    def subject(self, report: Report, file_name: str) -> str:
        return report.name or file_name

    def passes(self, criterion: Criterion, value: float) -> bool | None:
        """Return whether a score clears its own bar, or None where the rubric sets none."""
        return None

    def grade(self, report: Report, measured: Metrics | None = None) -> Grade:
        """Redo the judge's arithmetic. `measured` holds what the artifact's own files show."""
        weights = self.weights(report)
        total = sum(weights.values())
        mean = self.mean(report, weights)
        overall = rounded(mean, self.scale.step)
        verdict = self.decide(report, overall)
        audit = [
            *self._audit_overall(report, mean),
            *self._audit_band(report, verdict),
            *self._audit_criteria(report),
            *self.audit(report, measured or {}),
        ]
        return Grade(
            overall=overall,
            default_overall=rounded(self.mean(report, self.default_weights(report.variant)), self.scale.step),
            band=verdict.band,
            severity=verdict.severity,
            weights={key: float(weight / total) for key, weight in weights.items()},
            partial=overall is not None and bool(self.unscored(report)),
            audit=tuple(audit),
            reason=verdict.reason,
            overall_note=self._overall_note(report, mean),
        )

    def round_off(self, report: Report, grade: Grade) -> Report:
        """Add to a report of Evalsite's own what its format derives from the grade."""
        return report

    def default_weights(self, variant: str = "") -> dict[str, Decimal]:
        return {c.key: exact(c.weight) for c in self.criteria_of(variant)}

    def weights(self, report: Report) -> dict[str, Decimal]:
        return self.default_weights(report.variant)

    def scored(self, report: Report) -> list[tuple[Criterion, float]]:
        criteria = self.criteria_of(report.variant)
        return [(c, value) for c in criteria if (value := report.value(c.key)) is not None]

    def unscored(self, report: Report) -> list[Criterion]:
        return [c for c in self.criteria_of(report.variant) if report.value(c.key) is None]

    def failing(self, report: Report) -> list[Criterion]:
        scored = self.scored(report)
        if self.pass_or_fail:  # Such a failure is the judge's own word, whatever the criterion.
            scored = [(c, value) for c in self.criteria_in(report) if (value := report.value(c.key)) is not None]
        return [c for c, value in scored if self.passes(c, value) is False]

    def mean(self, report: Report, weights: Mapping[str, Decimal]) -> Decimal | None:
        terms = []
        for criterion in self.criteria_in(report):
            value = report.value(criterion.key)
            if value is not None and criterion.key in weights:
                terms.append((criterion.merit(value, self.scale), weights[criterion.key]))
        return weighted_mean(terms)

    def decide(self, report: Report, overall: float | None) -> Verdict:
        if overall is None or self.unscored(report):
            return self.incomplete(report)
        return Verdict(self.band_at(overall))

    def incomplete(self, report: Report) -> Verdict:
        return Verdict(INCOMPLETE, reason=f"No score for {labels(self.unscored(report))}.")

    def band_at(self, overall: float) -> str:
        return next(band.name for band in self.bands if band.floor is not None and overall >= band.floor)

    def accepted_overalls(self, report: Report, mean: Decimal) -> list[Decimal]:
        """Return the exact values that a judge may rightly print."""
        return [mean]

    def audit(self, report: Report, measured: Metrics) -> Iterator[Finding]:
        """Return the checks that are this rubric's own."""
        return iter(())

    def _overall_note(self, report: Report, mean: Decimal | None) -> str:
        stated, step = report.overall, self.scale.step
        if stated is None or mean is None or stated == mean.quantize(step, ROUND_HALF_UP):
            return ""
        if _agrees(stated, mean, step):
            return f"The report gives {stated}, which is the same mean, rounded otherwise."
        if any(_agrees(stated, value, step) for value in self.accepted_overalls(report, mean)):
            turned = labels(c for c in self.criteria_of(report.variant) if c.lower_is_better)
            return (
                f"The report's {stated} is the plain mean of its scores, which is no mistake. "
                f"Evalsite's {rounded(mean, step)} first turns round {turned}, where lower is better."
            )
        return ""

    def _audit_overall(self, report: Report, mean: Decimal | None) -> Iterator[Finding]:
        stated = report.overall
        if stated is None or mean is None:
            return
        accepted = self.accepted_overalls(report, mean)
        if not any(_agrees(stated, value, self.scale.step) for value in accepted):
            gap = min((stated - value for value in accepted), key=abs)
            message = f"Reported {stated}; the scores and weights give {rounded(mean, self.scale.step)}."
            yield Finding("overall_mismatch", message, {"overall": round(float(gap), 2)})

    def _audit_band(self, report: Report, verdict: Verdict) -> Iterator[Finding]:
        if report.band is not None and report.band != verdict.band:
            message = f"Reported {report.band}; the rubric gives {verdict.band}. {verdict.reason}"
            yield Finding("band_mismatch", message.strip())

    def _audit_criteria(self, report: Report) -> Iterator[Finding]:
        scored = [(c, value, report.scores[c.key]) for c, value in self.scored(report)]
        wrong = [
            f"{c.label} is marked {'PASS' if score.passed else 'FAIL'} at {value:g}"
            for c, value, score in scored
            if score.passed is not None and self.passes(c, value) is (not score.passed)
        ]
        if wrong:
            yield Finding("status_mismatch", "; ".join(wrong) + ".")
        all_scored = [c for c in self.criteria_in(report) if report.value(c.key) is not None]
        bare = [c for c in all_scored if _is_bare(report.scores[c.key].evidence)]
        if bare and self.needs_evidence:
            yield Finding("no_justification", f"No evidence is given for {labels(bare)}.")


@dataclass(unsafe_hash=True)
class UnknownRubric(Rubric):
    """Stands in for the rubric of a stored run that a plugin or a later version wrote, so that it can be shown."""

    key: str
    grades = ""
    criteria = ()
    bands = ()
    failing_bands = ()
    is_known = False

    def __post_init__(self) -> None:
        self.title = self.key
        self.note = f"The rubric “{self.key}” is unknown here, so its runs are shown as stored, and not checked."

    def detail_titles(self, report: Report) -> dict[str, str]:
        return {key: key.replace("_", " ").capitalize() for key in report.details if key not in _COMMON_DETAILS}

    def grade(self, report: Report, measured: Metrics | None = None) -> Grade:
        """Return the judge's own overall and band, since nothing can be worked out."""
        overall = None if report.overall is None else float(report.overall)
        return Grade(overall, overall, report.band or INCOMPLETE, None, {}, partial=False, audit=(), reason=self.note)


def extra_criteria(keys: Iterable[str], known: Iterable[Criterion]) -> tuple[Criterion, ...]:
    """Return a criterion for each key that is not among the known ones. It has no default weight."""
    known_keys = {criterion.key for criterion in known}
    extras = []
    for key in keys:
        if key not in known_keys:
            words = key.replace("_", " ")
            # A criterion's key is its label in lower case, and not every letter's capital leads back to it.
            extras.append(Criterion(words.title() if words.title().lower() == words else words, weight=0))
    return tuple(extras)


def labels(criteria: Iterable[Criterion]) -> str:
    return ", ".join(c.label for c in criteria)


def _is_bare(evidence: str) -> bool:
    letters = "".join(filter(str.isalnum, evidence[:200])).lower()
    return letters in ("", "na", "none", "null", "tbd", "todo")


def _agrees(stated: Decimal, value: Decimal, step: Decimal = TENTH) -> bool:
    written_whole = "." not in str(stated)
    return abs(stated - value) < step or (
        written_whole and step == TENTH and stated == value.quantize(Decimal(1), ROUND_HALF_UP)
    )
