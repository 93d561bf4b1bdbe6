"""Files each run's bugs and recommendations under topics. Only what is certain is grouped here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from django.db.models import Exists, Min, OuterRef, Q

from dashboards.analysis.measures import faults, naming, targets
from dashboards.analysis.text import masking
from dashboards.models import Event, Occurrence, Topic, Wording
from evaluations.core.errors import quote
from evaluations.core.report import REPORTED, Bug, Recommendation, fingerprint
from evaluations.models import Project, Run

# A story or a file is graded a few times at most, so its fix shows in the agent's later work.
FOLLOWED_BY_SUBJECT = ("skill", "session", "case")


@dataclass(frozen=True)
class _Said:
    run: Run
    item: Bug | Recommendation
    text: str
    context: str
    scope: tuple[str, ...]  # What else must be equal for equal text to mean the same thing.

    @property
    def key(self) -> str:
        return wording_key(self.scope, self.text)

    @property
    def mask(self) -> str:
        # A grader's own "BUG-1" names nothing across runs.
        is_keyed = self.run.judge != REPORTED or self.run.rules.grades == "case"
        named = self.item.key if isinstance(self.item, Bug) and is_keyed else ""
        return fingerprint([self.scope, named or masking.masked(self.text)])

    @property
    def known_id(self) -> str:
        # An export's ids are those of the project that it came from.
        if not (isinstance(self.item, Bug) and self.item.known_id):
            return ""
        return "" if self.run.revision and self.run.revision.is_imported else self.item.known_id

    @property
    def fields(self) -> dict[str, str]:
        return {name: text for name, text in vars(self.item).items() if name != "known_id"}

    @property
    def may_name_a_measure(self) -> bool:
        return "_" in self.text + self.context if isinstance(self.item, Bug) else bool(self.item.metric_to_watch)

    @cached_property
    def change(self) -> str | None:
        return change_key(self.run, self.item) if isinstance(self.item, Recommendation) else None


def wording_key(scope: tuple[str, ...], text: str) -> str:
    return fingerprint([scope, masking.normalised(text)])


def advice_scope(file: str, skill: str) -> tuple[str, ...]:
    """The same advice for another file, or another skill, is another piece of work."""
    return Topic.Kind.RECOMMENDATION.value, file.removeprefix("./"), skill


def change_key(run: Run, item: Recommendation) -> str | None:
    """Return what recommendations share if they ask for the same change, whatever their titles."""
    # The rules never reword a title, and two of their checks may give the same advice.
    if run.judge != REPORTED or any(map(masking.says_nothing, (item.current_behavior, item.desired_behavior))):
        return None
    behaviours = masking.normalised(item.current_behavior), masking.normalised(item.desired_behavior)
    return fingerprint([_scope(run, item), behaviours])


def _scope(run: Run, item: Recommendation) -> tuple[str, ...]:
    return advice_scope(item.file, run.subject if run.rules.grades == "skill" else "")


def group_runs(project: Project, runs: Sequence[Run], **_: Any) -> None:
    for start in range(0, len(runs), 500):
        Occurrence.objects.filter(run__in=[run.pk for run in runs[start : start + 500]]).delete()
    # In time order, so that a topic takes its title from its first run.
    everything = (mention for run in sorted(runs, key=lambda run: run.occurred_at) for mention in _said_in(run))
    while batch := [(mention, mention.key) for mention in islice(everything, 500)]:
        keys = {key for _, key in batch} | {_other_key(key, s.change) for s, key in batch if s.change}
        known = {wording.key: wording for wording in Wording.objects.filter(project=project, key__in=keys)}
        unknown: dict[str, _Said] = {}
        for mention, key in batch:
            first = known.get(key) or unknown.setdefault(key, mention)
            if mention.change not in (None, first.change) and _other_key(key, mention.change) not in known:
                unknown.setdefault(_other_key(key, mention.change), mention)
        known |= {wording.key: wording for wording in _new_wordings(project, unknown)}
        Occurrence.objects.bulk_create(
            Occurrence(run_id=s.run.pk, wording_id=known[key].pk, said=s.fields) for s, key in batch
        )
        _learn_measures([(known[key].topic_id, mention) for mention, key in batch])


def _other_key(key: str, change: str | None) -> str:
    """Return the key of a wording that no run holds. It records that a known title has asked for another change."""
    return fingerprint([key, change])


def _said_in(run: Run) -> Iterator[_Said]:
    for bug in () if run.is_baseline else run.report.bugs:
        scope = ("check", run.subject, run.case_key, bug.key) if run.rules.grades == "case" else ("bug",)
        yield _Said(run, bug, bug.description, bug.reproduction, scope)
    for item in run.report.recommendations:
        context = " ".join((item.file, item.current_behavior, item.desired_behavior)).strip()
        yield _Said(run, item, item.title, context, _scope(run, item))


def _new_wordings(project: Project, unknown: dict[str, _Said]) -> list[Wording]:
    # Each joins the bug that it names, or the topic of the first wording with its mask or change, or begins a topic.
    wordings = [
        Wording(
            project=project,
            key=key,
            mask=mention.mask,
            mask_version=masking.VERSION,
            change=mention.change,
            text=mention.text[:5000],
            context=mention.context[:2000],
        )
        for key, mention in unknown.items()
    ]
    by_mask, by_change = _topics_by(project, "mask", wordings), _topics_by(project, "change", wordings)
    named, begun = _named_bugs(project, unknown.values()), []
    for wording, mention in zip(wordings, unknown.values(), strict=True):
        topic = named.get(mention.known_id) or by_mask.get(wording.mask) or by_change.get(wording.change or "")
        if topic is None:
            topic = new_topic(mention.run, mention.item)
            begun.append(topic)
        wording.topic = topic
        by_mask.setdefault(wording.mask, topic)
        if wording.change:
            by_change.setdefault(wording.change, topic)
    Topic.objects.bulk_create(begun)
    Wording.objects.bulk_create(wordings)
    for wording, mention in zip(wordings, unknown.values(), strict=True):
        if mention.known_id:
            _note_known_id(Topic.objects.get(pk=wording.topic_id), mention, mention.known_id in named)
    return wordings


def _named_bugs(project: Project, mentions: Iterable[_Said]) -> dict[str, Topic]:
    ids = [said.known_id for said in mentions if re.fullmatch(r"[1-9][0-9]{0,17}", said.known_id)]
    return {str(bug.pk): bug.current() for bug in project.topics.filter(kind=Topic.Kind.BUG, pk__in=ids)}


def _note_known_id(topic: Topic, mention: _Said, was_found: bool) -> None:
    if was_found:
        text = f"filed {quote(mention.text, 120)} here, since its report gives this bug's id"
    else:
        text = f"found no bug {quote(mention.known_id)} in this project, though a report says that this repeats it"
    Event.objects.create(topic=topic, field="known_id", text=text, version=topic.version)


def _topics_by(project: Project, field: str, wordings: list[Wording]) -> dict[str, Topic]:
    """Return the topic of the first stored wording that has each of these wordings' values of a field."""
    values = {getattr(wording, field) for wording in wordings} - {None}
    alike = Wording.objects.filter(project=project, apart=False, **{f"{field}__in": values})
    first = alike.values(field).annotate(first=Min("pk")).values("first")
    return {value: Topic(pk=pk) for value, pk in Wording.objects.filter(pk__in=first).values_list(field, "topic")}


def new_topic(run: Run, item: Bug | Recommendation) -> Topic:
    topic = Topic(project_id=run.project_id, series=series_of(run))
    if isinstance(item, Bug):
        topic.kind, topic.title, topic.classification = Topic.Kind.BUG, item.description[:500], item.classification
        asked = bug_measure(run, item)
        if run.rules.grades == "case":
            topic.origin, topic.check_name = Topic.Origin.CHECK, item.key
    else:
        topic.kind, topic.title, topic.file = Topic.Kind.RECOMMENDATION, item.title[:500], item.file[:500]
        asked = targets.read_asked(item.metric_to_watch, run.rules, run.numbers)
        if carries_lint(run):
            topic.origin = Topic.Origin.LINT
    topic.measure, topic.better, topic.guessed = asked.measure, asked.better, asked.guessed
    topic.status = topic.statuses[0]
    return topic


def carries_lint(run: Run) -> bool:
    """Say whether a run's advice is the skill rules'. A model's or a person's grading carries theirs along."""
    return run.rules.grades == "skill" and run.judge != REPORTED


def series_of(run: Run) -> dict[str, str]:
    series = {"rubric": run.rubric, "judge": run.judge}
    if run.subject and run.rules.grades in FOLLOWED_BY_SUBJECT:
        series["subject"] = run.subject
    return series


def bug_measure(run: Run, bug: Bug) -> targets.Asked:
    """Return the metric that a bug names, or that the rules found it by. Nobody asked to watch it, so it is a guess."""
    if run.rules.grades == "case":  # The check itself shows whether it is fixed.
        measure = ""
    elif run.judge == REPORTED:
        measure = targets.metric_named((bug.description, bug.reproduction), run.rules, run.numbers)
    else:
        measure = faults.BEHIND_FINDING.get(bug.key, "")
    if not measure:
        return targets.Asked("", "")
    return targets.Asked(measure, naming.better_way(measure, run.rules), targets.MEASURE)


def _learn_measures(mentions: list[tuple[int, _Said]]) -> None:
    """Give a topic that names no measure the first that a later mention names, unless a person has had a say."""
    named = {(pk, said.item): said for pk, said in mentions if said.may_name_a_measure}
    has_none = Q(measure="") | Q(measure="overall", guessed=targets.MEASURE, fixed_at=None)
    is_chosen = Exists(Event.objects.filter(topic=OuterRef("pk"), field__in=("measure", "series")))
    unmeasured = Topic.objects.filter(has_none, ~is_chosen, pk__in={pk for pk, _ in named})
    lacking = set(unmeasured.values_list("pk", flat=True))
    for (pk, _), said in named.items():
        if pk in lacking and (fresh := new_topic(said.run, said.item)).measure not in ("", "overall"):
            fields = ("series", "measure", "better", "guessed")
            Topic.objects.filter(pk=pk).update(**{field: getattr(fresh, field) for field in fields})
            lacking.remove(pk)
