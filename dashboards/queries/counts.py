"""How many runs each series and each topic has. The counts are stored in the transaction that changes them.

If runs were changed behind a service's back, the stamp shows it, and readers count for themselves.
"""

from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Max, Min, QuerySet

from dashboards.models import Occurrence, SeriesCount, Topic, TopicCount
from evaluations.models import Project, Run
from evaluations.models.common import chunks

_STAMP = "counts"


class Place(NamedTuple):
    topic: int
    kind: str
    rubric: str
    judge: str


class Hits(NamedTuple):
    runs: int
    first: datetime
    last: datetime


def occurrences_in(runs: QuerySet[Run]) -> QuerySet[Occurrence]:
    return Occurrence.objects.filter(run__in=runs.values("pk"))


def count_series(runs: QuerySet[Run]) -> Counter[tuple[str, str]]:
    """Count these runs by rubric and judge."""
    rows = runs.order_by().values_list("rubric", "judge").annotate(Count("pk"))
    return Counter({(rubric, judge): count for rubric, judge, count in rows})


def count_topics(runs: QuerySet[Run], topics: QuerySet[Topic] | None = None) -> dict[Place, Hits]:
    """Count, for each topic and series, how many of these runs mention it, and when."""
    mentions = occurrences_in(runs)
    if topics is not None:
        mentions = mentions.filter(wording__topic__in=topics.values("pk"))
    rows = mentions.values_list("wording__topic", "wording__topic__kind", "run__rubric", "run__judge")
    counted = rows.annotate(Count("run", distinct=True), Min("run__occurred_at"), Max("run__occurred_at"))
    return {Place(*row[:4]): Hits(*row[4:]) for row in counted}


def series_counts(project: Project, **series: str | bool) -> Counter[tuple[str, str]]:
    """Return `count_series` of the project's runs, which may be chosen by `rubric`, `judge` and `excluded`."""
    if not _is_current(project):
        return count_series(project.runs.filter(**series))
    sizes: Counter[tuple[str, str]] = Counter()
    for row in project.series_counts.filter(**series):
        sizes[row.rubric, row.judge] += row.runs
    return sizes


def topic_counts(
    project: Project, topics: QuerySet[Topic] | None = None, *, excluded: bool = False, **series: str
) -> dict[Place, Hits]:
    """Return `count_topics` of the project's runs, which may be chosen by `rubric` and `judge`."""
    topics = project.topics.all() if topics is None else topics
    if not _is_current(project):
        return count_topics(project.runs.filter(excluded=excluded, **series), topics)
    return _read(TopicCount.objects.filter(topic__in=topics.values("pk"), excluded=excluded, **series))


def _read(stored: QuerySet[TopicCount]) -> dict[Place, Hits]:
    rows = stored.values_list("topic", "topic__kind", "rubric", "judge", "runs", "first_seen", "last_seen")
    return {Place(*row[:4]): Hits(*row[4:]) for row in rows}


def _sources(project: Project) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return what was counted, and what there is to count now."""
    edition, newest = project.state_of_runs()
    counted = project.stamps.filter(name=_STAMP).values_list("source", flat=True).first()
    return counted or {}, {"edition": str(edition), "newest": newest}


def _is_current(project: Project) -> bool:
    counted, now = _sources(project)
    return counted == now


def update(project: Project, *, from_scratch: bool = False, edition_before_links: UUID | None = None, **_: Any) -> None:
    """Bring the counts up to date. Call it in a transaction that holds the project's lock."""
    counted, now = _sources(project)
    still_valid = (now["edition"], str(edition_before_links))  # Linking runs changes no count.
    if from_scratch or counted.get("edition") not in still_valid:
        project.series_counts.all().delete()
        TopicCount.objects.filter(topic__project=project).delete()
        uncounted = project.runs.all()
    elif counted != now:
        uncounted = project.runs.filter(pk__gt=counted["newest"])  # Writers take turns, so ids only rise.
    else:
        return
    for excluded in (False, True):
        _add_series(project, count_series(uncounted.filter(excluded=excluded)), excluded)
        _add_topics(count_topics(uncounted.filter(excluded=excluded)), excluded)
    project.stamps.update_or_create(name=_STAMP, defaults={"source": now})


def add_batch(project: Project, **_: Any) -> None:
    """Count a batch of new runs. If it revised any, all are counted again once, when the upload ends."""
    counted, now = _sources(project)
    if not counted or counted["edition"] == now["edition"]:
        update(project)


def _add_series(project: Project, sizes: Counter[tuple[str, str]], excluded: bool) -> None:
    for (rubric, judge), size in sizes.items():
        key = {"project": project, "rubric": rubric, "judge": judge, "excluded": excluded}
        row = SeriesCount.objects.filter(**key).first() or SeriesCount(**key, runs=0)
        row.runs += size
        row.save()


def _add_topics(added: dict[Place, Hits], excluded: bool) -> None:
    for places in chunks(added):
        stored = _read(TopicCount.objects.filter(topic__in={place.topic for place in places}, excluded=excluded))
        rows = []
        for place in places:
            hits = added[place]
            if old := stored.get(place):
                hits = Hits(old.runs + hits.runs, min(old.first, hits.first), max(old.last, hits.last))
            row = TopicCount(topic_id=place.topic, rubric=place.rubric, judge=place.judge, excluded=excluded)
            row.runs, row.first_seen, row.last_seen = hits
            rows.append(row)
        TopicCount.objects.bulk_create(
            rows,
            update_conflicts=True,
            unique_fields=["topic", "rubric", "judge", "excluded"],
            update_fields=["runs", "first_seen", "last_seen"],
        )
