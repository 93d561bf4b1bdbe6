"""Judging by hand, and checking the judges: against their own arithmetic, and against each other."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from dashboards.analysis import audit
from dashboards.queries.counts import series_counts
from evaluations.core.errors import Refusal
from evaluations.core.evidence import Evidence
from evaluations.core.report import Score
from evaluations.ingest.exports.imported import DETAIL
from evaluations.judges import conclude, rules
from evaluations.models import Label, Project, Revision, Run, Snapshot
from evaluations.rubrics import Rubric, rubric_of
from evaluations.services import judging

if TYPE_CHECKING:
    from dashboards.analysis.agreement import Pair

_IMPORTED_METRICS = f"revision__content__details__{DETAIL}__measured"  # What the files of an imported run showed.


def versions_of(project: Project) -> QuerySet[Snapshot]:
    return Snapshot.objects.select_related("artifact__project").filter(artifact__project=project)


def evidence_to_judge(snapshot: Snapshot, rubric: str = "") -> Evidence:
    evidence = judging.evidence_on(snapshot, rubric)
    if snapshot.artifact.kind == "story" and not rubric and not any(evidence.checks.values()):
        raise Refusal("Nothing was tested in this trial, so there is nothing to judge. Evaluate it again.")
    return evidence


def save_by_hand(
    snapshot: Snapshot, evidence: Evidence, scores: dict[str, Score], grader: str, user_id: int | None
) -> Run:
    # The rules' reading of the session is theirs. The counts and the faults that they found are facts.
    facts = {key: value for key, value in evidence.details.items() if key not in ("interpretation", "findings")}
    report = conclude(replace(evidence, details=facts), "manual", scores, grader=grader)
    return judging.save_manual(snapshot, report, user_id)


def criteria_of(evidence: Evidence) -> list[dict[str, Any]]:
    """Return each criterion with the rules' score, their checks, and what would raise it, most valuable first."""
    report, rows = rules.judge(evidence), []
    for criterion in rubric_of(evidence).criteria_of(evidence.variant):
        checks = () if criterion.key in evidence.unscored else evidence.checks.get(criterion.key, ())
        short = sorted((c for c in checks if c.met < 1 and c.advice), key=lambda c: (c.met - 1) * c.weight)
        advice = list(dict.fromkeys(check.advice for check in short))
        rows.append({"criterion": criterion, "score": report.scores[criterion.key], "checks": checks, "advice": advice})
    return rows


def agreement(project: Project) -> "list[tuple[Rubric, Pair]]":
    from dashboards.analysis.agreement import pairs

    agreements = []
    runs = project.runs.filter(excluded=False, snapshot__isnull=False).order_by("occurred_at", "pk")
    series = series_counts(project)
    judges = Counter(rubric for rubric, _ in series)
    for rubric in project.rubrics.values():
        if judges[rubric.key] < 2 and (rubric.key, "manual") not in series:
            continue
        # A session is one thing however it grew. Each version of anything else is another text.
        graded = "artifact" if rubric.grades == "session" else "snapshot"
        graded_here = runs.filter(rubric=rubric.key)
        people = {run.pk: run.judged_by for run in graded_here.filter(judge="manual").select_related("revision")}
        people = people if len(set(people.values())) > 1 else {}  # Names are needed once several have graded.
        flat = []
        for row in graded_here.values(graded, "judge", "id", "name", "overall", "band", "partial", "scores"):
            row["judge"] = people.get(row["id"], row["judge"])
            row["overall"] = None if row["partial"] else row["overall"]
            flat.append({**row, **row["scores"], "graded": row[graded]})
        agreements += [(rubric, pair) for pair in pairs(flat, rubric)]
    return agreements


def _with_grader(runs: QuerySet[Run]) -> Any:
    """Annotate runs with their `grader`. That label says which model wrote a reported run."""
    label = Subquery(Label.objects.filter(run=OuterRef("pk"), key="grader").values("value"))
    return runs.annotate(grader=Coalesce(label, F("judge")))


def graders(project: Project, runs: QuerySet[Run]) -> list[dict[str, Any]]:
    """Return how often each grader of these runs was wrong."""
    graded = _with_grader(runs).order_by()
    findings = graded.exclude(audit_codes="").values_list("grader", "audit")
    tally = audit.tally((grader, audit_findings, False) for grader, audit_findings in findings.iterator(2000))
    for grader, count in graded.values_list("grader").annotate(Count("pk")):
        tally.counts[grader, "runs"] = count
    # Metrics can be checked only against a session's files, or against what an export says that they showed.
    sessions = [key for key, rubric in project.rubrics.items() if rubric.grades == "session"]
    has_source = Q(snapshot__isnull=False) | Q(revision__in=Revision.objects.filter(export_key__isnull=False))
    checkable = graded.filter(has_source, rubric__in=sessions).values_list("grader", "snapshot", _IMPORTED_METRICS)
    tally.counts.update((grader, "checkable") for grader, snapshot, metrics in checkable if snapshot or metrics)
    return audit.by_grader(tally)


def flagged(runs: QuerySet[Run], grader: str | None) -> QuerySet[Run]:
    flagged_runs: QuerySet[Run] = _with_grader(runs.exclude(audit_codes="")).order_by("-occurred_at", "-pk")
    return flagged_runs.filter(**{"grader": grader} if grader else {})
