"""Files each run's bugs and recommendations under topics. Only what is certain is grouped here."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from dashboards.analysis import masking
from dashboards.analysis.measures import measure_in
from dashboards.models import Occurrence, Topic, Wording
from evaluations.models import Project, Run
from evaluations.report import REPORTED, Bug, Recommendation, fingerprint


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
    everything = (said for run in sorted(runs, key=lambda run: run.occurred_at) for said in _said_in(run))
    while batch := [(said, said.key) for said in islice(everything, 500)]:
        known = {w.key: w for w in Wording.objects.filter(project=project, key__in={key for _, key in batch})}
        for said, key in batch:
            known[key] = known.get(key) or _new_wording(project, said)
        Occurrence.objects.bulk_create(
            Occurrence(run=s.run, wording=known[key], said=asdict(s.item)) for s, key in batch
        )


def _said_in(run: Run) -> Iterator[_Said]:
    for bug in run.report.bugs:
        yield _Said(run, bug, bug.description, bug.reproduction, ("bug",))
    for item in run.report.recommendations:
        context = " ".join((item.file, item.current_behavior, item.desired_behavior)).strip()
        # The same advice for another file, or another skill, is another piece of work.
        scope = ("recommendation", item.file.removeprefix("./"), run.subject if run.rules.grades == "skill" else "")
        yield _Said(run, item, item.title, context, scope)


def _new_wording(project: Project, said: _Said) -> Wording:
    mask = said.mask
    alike = Wording.objects.filter(project=project, mask=mask, apart=False).values_list("topic", flat=True).first()
    if alike is None:
        topic = new_topic(said.run, said.item)
        topic.save()
        alike = topic.pk
    texts = {"text": said.text[:5000], "context": said.context[:2000]}
    return Wording.objects.create(
        project=project, topic_id=alike, key=said.key, mask=mask, mask_version=masking.VERSION, **texts
    )


def new_topic(run: Run, item: Bug | Recommendation) -> Topic:
    topic = Topic(project_id=run.project_id)
    if isinstance(item, Bug):
        topic.kind, topic.title, topic.classification = Topic.Kind.BUG, item.description[:500], item.classification
    else:
        topic.kind, topic.title, topic.file = Topic.Kind.RECOMMENDATION, item.title[:500], item.file[:500]
        topic.measure, topic.better = measure_in(item.metric_to_watch, run.rules, run.numbers)
        topic.series = {"rubric": run.rubric, "judge": run.judge}
        # A story or a file is graded a few times at most, so its fix shows in the agent's later work.
        if run.subject and run.rules.grades in ("skill", "session"):
            topic.series["subject"] = run.subject
    topic.status = topic.statuses[0]
    return topic
