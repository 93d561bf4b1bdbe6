"""Keeps what topics derive from runs true, whatever order the runs came in."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from dashboards.analysis.measures import targets
from dashboards.models import Decision, Event, Topic, Wording
from dashboards.models.topics import BY_MACHINE
from dashboards.queries.counts import occurrences_in
from dashboards.queries.rows.batches import in_latest_versions
from dashboards.topics.fixes import sides, verdicts
from evaluations.models import Project
from evaluations.rubrics.checks import CHECKS


def bring_up_to_date(project: Project, only_added: bool = False, **_: Any) -> None:
    if not only_added:
        _forget_unused(project)
    _mark_past_checks(project)
    review(project.topics.all())


def _mark_past_checks(project: Project) -> None:
    checks = project.topics.filter(origin=Topic.Origin.CHECK)
    if checks.exists():
        latest = project.runs.filter(in_latest_versions(project, CHECKS.key))
        failing = Q(pk__in=occurrences_in(latest).values("wording__topic"))
        checks.filter(failing, is_past=True).update(is_past=False)
        checks.filter(~failing, is_past=False).update(is_past=True)


def review(topics: QuerySet[Topic]) -> None:
    live = topics.filter(merged_into=None)
    _mark_regressions(live.filter(Q(status="resolved") | Q(regressed=True), kind=Topic.Kind.BUG))
    is_settled = ~Q(measure="") & ~Q(guessed=targets.MEASURE)
    for topic in live.filter(Q(status="shipped") | (Q(status="resolved") & is_settled) | ~Q(verdict="")):
        verdicts.update(topic)


def _mark_regressions(bugs: QuerySet[Topic]) -> None:
    for bug in bugs:
        regressed = bug.status == "resolved" and sides.regressing_runs(bug).exists()
        if regressed != bug.regressed:
            Topic.objects.filter(pk=bug.pk).update(regressed=regressed)
            if bug.status == "resolved":
                text = "a run from after the fix has this bug" if regressed else "no run from after the fix has it now"
                Event.objects.create(topic=bug, field="regressed", text=f"found that {text}", version=bug.version)


def _forget_unused(project: Project) -> None:
    # When its runs are gone a topic goes too, unless people have put work into it.
    decisions = Decision.objects.exclude(BY_MACHINE)
    touched = (
        Exists(Event.objects.filter(topic=OuterRef("pk")).exclude(BY_MACHINE | Q(field__in=("reread", "known_id"))))
        | Exists(decisions.filter(topic=OuterRef("pk")))
        | Exists(decisions.filter(others=OuterRef("pk")))
    )
    mentioned = Exists(Wording.objects.filter(topic=OuterRef("pk"), occurrences__isnull=False))
    project.topics.filter(~mentioned, ~touched, merged_into=None).delete()  # What was merged into it goes with it.
