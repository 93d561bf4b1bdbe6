"""Files each run's bugs and recommendations under topics. Only what is certain is grouped here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Min

from dashboards.analysis.measures.targets import read_asked
from dashboards.analysis.text import masking
from dashboards.models import Occurrence, Topic, Wording
from evaluations.core.report import REPORTED, Bug, Recommendation, fingerprint
from evaluations.models import Project, Run


@dataclass(frozen=True)
class _Said:
    run: Run
    item: Bug | Recommendation
    text: str
    context: str
    scope: tuple[str, ...]  # What else must be equal for equal text to mean the same thing.

    @property
    def key(self) -> str:
        return fingerprint([self.scope, masking.normalised(self.text)])

    @property
    def mask(self) -> str:
        # A grader's own "BUG-1" names nothing across runs.
        named = self.item.key if isinstance(self.item, Bug) and self.run.judge != REPORTED else ""
        return fingerprint([self.scope, named or masking.masked(self.text)])


def group_runs(project: Project, runs: Sequence[Run], **_: Any) -> None:
    for start in range(0, len(runs), 500):
        Occurrence.objects.filter(run__in=[run.pk for run in runs[start : start + 500]]).delete()
    # In time order, so that a topic takes its title from its first run.
    everything = (mention for run in sorted(runs, key=lambda run: run.occurred_at) for mention in _said_in(run))
    while batch := [(mention, mention.key) for mention in islice(everything, 500)]:
        known = {w.key: w for w in Wording.objects.filter(project=project, key__in={key for _, key in batch})}
        unknown: dict[str, _Said] = {}
        for mention, key in batch:
            if key not in known:
                unknown.setdefault(key, mention)
        known |= {wording.key: wording for wording in _new_wordings(project, unknown)}
        Occurrence.objects.bulk_create(
            Occurrence(run_id=s.run.pk, wording_id=known[key].pk, said=vars(s.item)) for s, key in batch
        )


def _said_in(run: Run) -> Iterator[_Said]:
    for bug in run.report.bugs:
        yield _Said(run, bug, bug.description, bug.reproduction, ("bug",))
    for item in run.report.recommendations:
        context = " ".join((item.file, item.current_behavior, item.desired_behavior)).strip()
        # The same advice for another file, or another skill, is another piece of work.
        scope = ("recommendation", item.file.removeprefix("./"), run.subject if run.rules.grades == "skill" else "")
        yield _Said(run, item, item.title, context, scope)


def _new_wordings(project: Project, unknown: dict[str, _Said]) -> list[Wording]:
    # Each joins the topic of the first wording with its mask, or else begins a topic.
    masks = {key: mention.mask for key, mention in unknown.items()}
    alike = Wording.objects.filter(project=project, mask__in=set(masks.values()), apart=False)
    first = alike.values("mask").annotate(first=Min("pk")).values("first")
    topics = dict(Wording.objects.filter(pk__in=first).values_list("mask", "topic")) if masks else {}
    begun: dict[str, Topic] = {}
    for key, mention in unknown.items():
        if masks[key] not in topics and masks[key] not in begun:
            begun[masks[key]] = new_topic(mention.run, mention.item)
    Topic.objects.bulk_create(begun.values())
    topics |= {mask: topic.pk for mask, topic in begun.items()}
    return Wording.objects.bulk_create(
        Wording(
            project=project,
            topic_id=topics[masks[key]],
            key=key,
            mask=masks[key],
            mask_version=masking.VERSION,
            text=mention.text[:5000],
            context=mention.context[:2000],
        )
        for key, mention in unknown.items()
    )


def new_topic(run: Run, item: Bug | Recommendation) -> Topic:
    topic = Topic(project_id=run.project_id)
    if isinstance(item, Bug):
        topic.kind, topic.title, topic.classification = Topic.Kind.BUG, item.description[:500], item.classification
    else:
        topic.kind, topic.title, topic.file = Topic.Kind.RECOMMENDATION, item.title[:500], item.file[:500]
        asked = read_asked(item.metric_to_watch, run.rules, run.numbers)
        topic.measure, topic.better, topic.guessed = asked.measure, asked.better, asked.guessed
        topic.series = {"rubric": run.rubric, "judge": run.judge}
        # A story or a file is graded a few times at most, so its fix shows in the agent's later work.
        if run.subject and run.rules.grades in ("skill", "session"):
            topic.series["subject"] = run.subject
    topic.status = topic.statuses[0]
    return topic
