"""A bug or a change that a person adds, where no report has raised it."""

from typing import Any

from django.db import transaction

from dashboards import schedule
from dashboards.analysis.measures import metrics, naming, targets
from dashboards.analysis.text import masking
from dashboards.models import Event, Topic, Wording
from dashboards.queries.filters import all_series
from dashboards.queries.frames import breakdown_names, metric_names
from dashboards.topics import changes, grouping
from evaluations.core.errors import Conflict, Refusal, quote
from evaluations.core.report import REPORTED, fingerprint
from evaluations.models import Project


def add(project: Project, kind: str, title: str, author: str, **values: Any) -> Topic:
    """Add a topic, with any values that `changes.change` takes. Reports in the same words will join it."""
    title, file = " ".join(title.split()), values.pop("file", "")
    if not 0 < len(title) <= 500:
        raise Refusal("A title must have from 1 to 500 characters.")
    if file and kind == Topic.Kind.BUG:
        raise Refusal("Only a recommendation has a file. Name it in the bug's title, or add the change too.")
    values = {field: value for field, value in values.items() if value not in (None, "")}
    if "better" in values and "measure" not in values:
        raise Refusal("Name the measure too, for it to be better one way.")
    scope = (kind,) if kind == Topic.Kind.BUG else grouping.advice_scope(file, "")
    with transaction.atomic():
        project.lock()
        if same := Wording.objects.filter(project=project, key=(key := grouping.wording_key(scope, title))).first():
            raise Conflict(f"{quote(title)} is already there, as {kind} {same.topic_id}.")
        topic = Topic(project=project, kind=kind, title=title, file=file, origin=Topic.Origin.PERSON)
        topic.status, topic.series = topic.statuses[0], _series_for(project, values.get("measure", ""))
        if kind == Topic.Kind.RECOMMENDATION and "measure" not in values:
            topic.measure, topic.better, topic.guessed = "overall", naming.HIGHER, targets.MEASURE
        topic.save()
        mask = fingerprint([scope, masking.masked(title)])
        topic.wordings.create(project=project, key=key, mask=mask, mask_version=masking.VERSION, text=title)
        Event.objects.create(topic=topic, author=author, field="added", text="added this", version=0)
        schedule.refresh_later(project)
        return changes.change(topic, author, **values)


def _series_for(project: Project, measure: str) -> dict[str, str]:
    """Return the first series that has the measure, or else the first."""
    every, name = all_series(project), metrics.terms(metrics.tidied(measure))[0]
    for series in every if name else ():
        if not naming.is_metric(name, series.rubric) or name in metric_names(series.runs) + breakdown_names(
            series.runs
        ):
            return series.key
    return every[0].key if every else {"rubric": next(iter(project.rubrics)), "judge": REPORTED}
