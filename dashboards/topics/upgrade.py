"""Brings stored topics into line with this version's rules, once its migrations have run."""

from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Min, QuerySet

from dashboards import schedule
from dashboards.analysis.measures import targets
from dashboards.models import Decision, Event, Occurrence, Topic, Wording
from dashboards.queries import counts
from dashboards.topics import grouping, merging, upkeep
from dashboards.topics.fixes import sides
from evaluations.core.files import Folder
from evaluations.core.report import Bug, Recommendation
from evaluations.ingest.discovery.reports import read_file
from evaluations.ingest.storage import originals
from evaluations.ingest.storage.derive import refresh
from evaluations.models import Original, Project, Run, TimeSource
from evaluations.readers.fields.dates import as_time_of_day, is_date_only

UNREAD = "unread"  # A migration puts this in `Topic.guessed` or `Wording.change`, to have that read again.


def after_migrating(plan: list[Any] | None = None, **_: Any) -> None:
    """Read marked measures again, and work out all that is derived afresh."""
    if not plan:
        return
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return  # The tables are not yet those of today's models.
    for project in Project.objects.all():
        with transaction.atomic():
            project.lock()
            for topic in project.topics.filter(guessed=UNREAD):
                (_read_bug if topic.kind == Topic.Kind.BUG else _read_again)(topic)
            _key_changes(project)
            for bug in project.topics.filter(kind=Topic.Kind.BUG, regressed=False, fixed_at__isnull=False):
                for run in sides.regressing_runs(bug).filter(time_source=TimeSource.REPORT):
                    _restore_time_of_day(run)
            upkeep.review(project.topics.all())
            counts.update(project, from_scratch=True)
            schedule.refresh_later(project)


def _restore_time_of_day(run: Run) -> None:
    """Ask a run's report whether its midnight is a time. Taken for a bare date, it could falsely regress a bug."""
    original = Original.objects.filter(revision=run.revision, role=Original.Role.REPORT).first()
    if not is_date_only(run.occurred_at) or original is None or not originals.exists(original):
        return
    moment = as_time_of_day(run.occurred_at)
    item = read_file(originals.as_file(original), Folder(), original.path, named=True)
    if any(stated.report.date == moment for stated in item.runs):
        run.revisions.filter(occurred_at=run.occurred_at).update(occurred_at=moment)
        refresh(run)


def _read_bug(bug: Topic) -> None:
    """Give a bug its series, and the first metric that any of its wordings names."""
    bug.guessed = ""
    for mention in _first_mentions(bug.wordings.all()):
        asked = grouping.bug_measure(mention.run, Bug(**mention.said))
        if asked.measure or not bug.series:
            bug.series = grouping.series_of(mention.run)
            bug.measure, bug.better, bug.guessed = asked.measure, asked.better, asked.guessed
        if asked.measure:
            break
    bug.save()


def _key_changes(project: Project) -> None:
    """Key the stored advice by the change that it asks for, and merge what asks for the same."""
    unread = Wording.objects.filter(project=project, change=UNREAD)
    first_by_change: dict[str, Topic] = {}
    for mention in _first_mentions(unread):
        change = grouping.change_key(mention.run, Recommendation(**mention.said))
        Wording.objects.filter(pk=mention.wording_id).update(change=change)
        if change:
            topic = Topic.objects.get(wordings=mention.wording_id)
            first = Topic.objects.get(pk=first_by_change.setdefault(change, topic).pk).current()
            has_work = topic.events.exclude(field="reread") or topic.decisions.all() or topic.decisions_about.all()
            if first != topic and not has_work:
                merging.merge_into(first, topic, "", "They name the same file, and the same behaviours.")
    unread.update(change=None)


def _first_mentions(wordings: QuerySet[Wording]) -> QuerySet[Occurrence]:
    firsts = Occurrence.objects.filter(wording__in=wordings).values("wording").annotate(first=Min("pk")).values("first")
    return Occurrence.objects.filter(pk__in=firsts).select_related("run__project").order_by("pk")


def _read_again(topic: Topic) -> None:
    first, measure, better = _first_mention(topic), topic.measure, topic.better
    if first is None:
        topic.guessed = targets.MEASURE  # Its reports have been deleted, so nothing can vouch for it.
    else:
        reading = targets.read_asked(first.said.get("metric_to_watch", ""), first.run.rules, first.run.numbers)
        topic.guessed = reading.guessed
        if not topic.events.filter(field="better").exists():
            # One guess is no reason to overturn another.
            if reading.measure != measure or not better or not reading.guessed:
                topic.better = reading.better
        elif topic.better and reading.guessed != targets.MEASURE:
            # A person's direction stands, but it may have been meant for the measure that was misread.
            is_sound = topic.measure == reading.measure or topic.better == reading.better
            topic.guessed = "" if is_sound else targets.DIRECTION
        topic.measure = reading.measure
    topic.save()
    if (topic.measure, topic.better) != (measure, better):
        old = f"{measure}, with {better} as better" if better else f"{measure}, with no direction"
        text = f"read the report again on upgrading, and now watches {topic.watching} (it was {old})"
        Event.objects.create(topic=topic, field="reread", text=text, version=topic.version)


def _first_mention(topic: Topic) -> Occurrence | None:
    """Return the mention that began the topic, wherever merges have since moved it."""
    merge = topic.decisions.filter(action=Decision.Action.MERGE).first()
    wordings = merge.wordings.all() if merge else topic.wordings.all()
    mentions = Occurrence.objects.filter(wording__in=wordings).select_related("run").order_by("pk")
    return mentions.filter(wording__text__startswith=topic.title).first() or mentions.first()
