"""One entry of Fix first."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse

from dashboards.analysis.measures import faults, naming
from dashboards.analysis.measures.points import points_lost
from dashboards.models import Topic
from dashboards.topics.fixes.verdicts import value_of
from dashboards.topics.grouping import series_of
from dashboards.topics.problems.gone import path_of
from dashboards.topics.problems.recent import Mention, Recent, series_key
from dashboards.topics.problems.standing import COVERED, MAY_BE_BACK, Mark
from evaluations.core.report import REPORTED
from evaluations.models import Run

_QUOTED = 3


class Group(StrEnum):
    """The parts of the list, in order."""

    FIRST = "first"
    COVERED = "covered"
    ONE_OFF = "one_off"
    HINT = "hint"
    FOLDED = "folded"


HEADINGS = {
    Group.FIRST: "Fix first",
    Group.COVERED: "May be covered",
    Group.ONE_OFF: "One-offs",
    Group.HINT: "Hints from the skill rules",
    Group.FOLDED: "Folded away",
}


@dataclass
class Problem:
    members: list[Topic]  # Oldest first.
    recent: Recent
    marks: dict[int, Mark] = field(default_factory=dict)  # By topic.
    outlasted: Topic | None = None  # Its latest fix, if it has been seen since.
    returned: list[Topic] = field(default_factory=list)  # Shipped changes that runs ask for again.
    gone: str = ""  # What it concerns, if that no longer exists.
    seen_earlier: bool = False  # In a session before the recent ones.
    is_crowded_out: bool = False  # Its suite has enough other failing checks in the list.
    earlier_mentions: list[Mention] = field(default_factory=list)  # For evidence, where it has no recent one.

    @cached_property
    def waiting(self) -> list[Topic]:
        """Return what is still to do. A shipped change that runs ask for again counts only if nothing else does."""
        to_do = [topic for topic in self.members if topic.needs_work]
        return to_do + self.returned if self.is_lint or not to_do else to_do

    @cached_property
    def mentions(self) -> list[Mention]:
        return self.recent.of(topic.pk for topic in self.members if topic.status not in Topic.SET_ASIDE)

    @cached_property
    def runs(self) -> int:
        """Return how many recent sessions it hits, or skills, or other things graded. Each counts once."""
        return len({self.recent.graded[mention.run.pk] for mention in self.mentions})

    @cached_property
    def of(self) -> int:
        return self.recent.count_beside(self.mentions)

    @property
    def open_bugs(self) -> list[Topic]:
        return [topic for topic in self.waiting if topic.kind == Topic.Kind.BUG]

    @property
    def unaccepted(self) -> list[Topic]:
        """Return the skill rules' advice in it that has not been accepted, if that leads it."""
        is_led_by_it = self.is_lint and self.lead.status == "proposed"
        return [topic for topic in self.waiting if is_led_by_it and topic.status == "proposed"]

    @property
    def is_recurring(self) -> bool:
        return (self.runs > 1 or self.seen_earlier) and not self.is_hint

    @cached_property
    def is_lint(self) -> bool:
        return all(topic.origin == Topic.Origin.LINT for topic in self.members)

    @cached_property
    def suite(self) -> str:
        """Return the suite whose failing check this is, if it is nothing else."""
        is_check = all(topic.origin == Topic.Origin.CHECK for topic in self.members)
        return self.members[0].series.get("subject", "") if is_check else ""

    @property
    def is_hint(self) -> bool:
        """Say whether it rests only on the skill rules' reading of prose, and nobody has taken it up."""
        is_taken_up = self.is_pressing or any(topic.owner_id or topic.status != "proposed" for topic in self.waiting)
        return self.is_about_wording and not is_taken_up

    @property
    def is_about_wording(self) -> bool:
        return self.is_lint and self.gravity is None

    @cached_property
    def gravity(self) -> int | None:
        """Return a certain fault of skills' place among those, from 0. None for anything else."""
        if not self.is_lint:
            return None
        from evaluations.evaluators.skill.recommendations import CERTAIN_TITLES  # Its package is slow to import.

        title = self.members[0].title
        return CERTAIN_TITLES.index(title) if title in CERTAIN_TITLES else None

    @property
    def is_own(self) -> bool:
        return any(topic.origin == Topic.Origin.PERSON for topic in self.waiting)

    @cached_property
    def priority(self) -> int:
        return min((topic.priority for topic in self.waiting), default=Topic.Priority.NORMAL)

    @cached_property
    def due(self) -> date | None:
        return min((topic.due for topic in self.waiting if topic.due), default=None)

    @property
    def is_pressing(self) -> bool:
        return self.priority < Topic.Priority.NORMAL or self.due is not None

    @cached_property
    def covered_by(self) -> Topic | None:
        is_spared = any(topic.origin == Topic.Origin.PERSON and topic.pk not in self.marks for topic in self.waiting)
        return None if is_spared else self._marked(COVERED)

    @cached_property
    def resembles(self) -> Topic | None:
        """Return the resolved bug that it may be a return of."""
        return self._marked(MAY_BE_BACK)

    def _marked(self, name: str) -> Topic | None:
        marks = (self.marks.get(topic.pk) for topic in self.waiting)
        return next((mark.other for mark in marks if mark and mark.name == name), None)

    @property
    def group(self) -> Group:
        if self.is_pressing:
            return Group.FIRST
        if not self.waiting or self.gone or self.is_crowded_out or not (self.mentions or self.is_own):
            return Group.FOLDED
        if self.covered_by:
            return Group.COVERED
        if self.is_hint:
            return Group.HINT
        # A fault in a file, or a failing check, stays until it is mended.
        is_lasting = self.is_recurring or self.is_lint or self.is_own or self.suite
        return Group.FIRST if is_lasting or self.outlasted or self.resembles else Group.ONE_OFF

    @property
    def heading(self) -> str:
        return HEADINGS[self.group]

    @cached_property
    def lead(self) -> Topic:
        """Return the member to act on: one that has an owner or is under way, or else the commonest change."""

        def order(topic: Topic) -> tuple[object, ...]:
            is_bug, progress = (
                topic.kind == Topic.Kind.BUG,
                0 if topic.regressed else topic.statuses.index(topic.status),
            )
            is_mended = self.is_lint and topic.pk not in self.recent.mentions
            return is_mended, topic.priority, not topic.owner_id, -progress, is_bug, *self._commonness(topic)

        return min(self.waiting or self.members, key=order)

    @cached_property
    def title(self) -> str:
        """Return what goes wrong, in the words of its commonest bug. With no bug, the change to make."""
        if self.suite and len(self.waiting) > 1 and len({topic.check_name for topic in self.waiting}) == 1:
            return f"{len(self.waiting):,} cases of {self.suite} fail: {self.lead.check_name}"
        bugs = [topic for topic in self.waiting or self.members if topic.kind == Topic.Kind.BUG]
        return min(bugs, key=self._commonness, default=self.lead).title

    def _commonness(self, topic: Topic) -> tuple[object, ...]:
        mentions = self.recent.mentions.get(topic.pk, ())
        is_rules_alone = bool(mentions) and all(mention.run.judge != REPORTED for mention in mentions)
        return not mentions and topic.origin != Topic.Origin.PERSON, is_rules_alone, -len(mentions), topic.pk

    @property
    def is_reported(self) -> bool:
        """Say whether a report or a person raises it, and not the rules alone."""
        return self.is_own or any(mention.run.judge == REPORTED for mention in self.mentions)

    @cached_property
    def files(self) -> list[str]:
        current = [topic for topic in self.waiting if not self.is_lint or topic.pk in self.recent.mentions]
        named = Counter(path_of(topic) for topic in (self.lead, *current) if topic.file)
        return [path for path, _ in named.most_common()]

    @cached_property
    def watcher(self) -> Topic | None:
        """Return the member whose measure stands for the problem's. None for hints, whose score is no goal."""
        measured = [topic for topic in (self.lead, *self.members) if topic.measure and topic.series]
        named = [topic for topic in measured if topic.measure != "overall" or not topic.guessed]
        if self.is_about_wording or not named:
            return None
        return min(named, key=lambda t: not faults.fault_metric(t.measure, t.project.rubric(t.series["rubric"])))

    @property
    def measure(self) -> str:
        return self.watcher.measure if self.watcher else ""

    @cached_property
    def _series(self) -> list[tuple[str, ...]]:
        """Return the series that mention it, with reports first and then the widest. Judges are never mixed."""
        hits = Counter(series_key(mention.run) for mention in self.mentions)
        return sorted(hits, key=lambda key: (key[1] != REPORTED, -hits[key], key))

    @property
    def series(self) -> dict[str, str]:
        """Return the series in which a fix should show."""
        return (
            dict(zip(("rubric", "judge", "subject"), self._series[0], strict=False))
            if self._series
            else self.lead.series
        )

    @cached_property
    def trend(self) -> list[tuple[Run, float]]:
        """Return its measure in the recent runs of one series, oldest first."""
        if self.watcher is None or self.is_lint:
            return []
        watched = self.watcher.series
        fitting = [key for key in self.recent.series if key[:2] == (watched["rubric"], watched["judge"])]
        for key in self._series or [key for key in fitting if watched.get("subject") in (None, *key[2:])]:
            values = [(run, value_of(run, self.measure)) for run in reversed(self.recent.series[key])]
            if known := [(run, value) for run, value in values if value is not None]:
                return known
        return []

    @property
    def trend_query(self) -> str:
        """Return the query for the Trends page that draws its trend in full."""
        run = self.trend[-1][0]
        metric = {"metric": self.measure} if naming.is_metric(self.measure, run.rules) else {}
        return urlencode(series_of(run) | metric)

    @cached_property
    def at_stake(self) -> tuple[str, float] | None:
        """Return the criterion that it concerns, and the points of the overall that the runs it hits lose there."""
        if not self._series or self.is_lint:
            return None
        runs = {mention.run for mention in self.mentions if series_key(mention.run) == self._series[0]}
        rubric = next(iter(runs)).rules
        key = faults.criterion_behind(self.measure, rubric)
        points = points_lost(runs, rubric).get(key)
        return None if points is None else (naming.label(key, rubric), points)

    @cached_property
    def evidence(self) -> list[tuple[Run, str]]:
        """Return what a few of the latest runs said, one for each thing graded. A report's own bug says it best."""
        best: dict[object, Mention] = {}
        for mention in self.mentions or self.earlier_mentions:
            thing = self.recent.graded.get(mention.run.pk, mention.run.occurred_at)
            pair = (best.get(thing, mention), mention)
            best[thing] = min(pair, key=lambda m: ("description" not in m.said, m.run.judge != REPORTED))
        texts = (*(["reproduction"] if self.suite else []), "description", "current_behavior", "title")
        return [(m.run, next(filter(None, map(m.said.get, texts)), "")) for m in list(best.values())[:_QUOTED]]

    def last_said(self, topic: Topic) -> dict[str, str]:
        """Return a member's fields, as the latest run that has it gave them."""
        return next((m.said for m in self.mentions + self.earlier_mentions if m.topic == topic.pk), {})

    def ids(self, kind: str) -> list[int]:
        current = [topic for topic in self.members if not topic.is_past] or self.members
        return [topic.pk for topic in current if topic.kind == kind]

    def get_absolute_url(self) -> str:
        return reverse("problem", args=[self.lead.project.slug, self.lead.pk])
