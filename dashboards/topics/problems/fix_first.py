"""Gathers a project's problems, and puts them in the order in which to fix them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Q, QuerySet

from dashboards.models import Topic
from dashboards.queries import counts
from dashboards.topics.fixes import sides
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.mentions import Mentions
from dashboards.topics.lists.ranking import NEEDS_WORK, UNACCEPTED_LINT
from dashboards.topics.problems.gone import gone_among
from dashboards.topics.problems.membership import LINT, Membership
from dashboards.topics.problems.problem import Group, Problem
from dashboards.topics.problems.recent import Mention, Recent
from dashboards.topics.problems.standing import latest_fix, standings
from evaluations.core.report import REPORTED
from evaluations.models import Project, Run
from evaluations.models.common import chunks

USUAL_LENGTH = 20
MOST_OF_A_SUITE = 5
_GROUPS = list(Group)


@dataclass(frozen=True)
class FixFirst:
    problems: list[Problem]  # Best first.
    folded: int  # How many are folded away. They end `problems` only if that was asked for.

    def first(self, most: int = USUAL_LENGTH) -> list[Problem]:
        """Return the first problems, and past `most` any that is urgent."""
        rest = [problem for problem in self.problems[most:] if problem.priority == Topic.Priority.URGENT]
        return self.problems[:most] + rest


def fix_first(
    project: Project, among: QuerySet[Run] | None = None, *, with_folded: bool = False, fresh: bool = False
) -> FixFirst:
    """List the problems that have work left. `among` narrows the runs.

    With `fresh`, texts are compared here if the stored suggestions are old. Pages never wait for that.
    """
    recent = Recent(project, among)
    membership = _without_old_lint(project, recent)
    is_marked = Q(priority__lt=Topic.Priority.NORMAL) | Q(due__isnull=False) | Q(origin=Topic.Origin.PERSON)
    to_do = project.topics.filter(NEEDS_WORK, merged_into=None)
    marked = set(to_do.filter(is_marked).values_list("pk", flat=True))
    waiting = set(to_do.values_list("pk", flat=True)) & membership.keys.keys()
    returned = _returned(project, membership, recent)
    waiting |= returned.keys()
    live_keys = {membership.keys[pk] for pk in (*recent.mentions, *marked) if pk in membership.keys}
    wanted = [pk for pk in waiting if with_folded or membership.keys[pk] in live_keys]
    problems = sorted(_gather(project, membership, recent, returned, wanted, fresh), key=_order)
    _make_room(problems)
    listed = [problem for problem in problems if problem.group != Group.FOLDED]
    folded = len({membership.keys[pk] for pk in waiting}) - len(listed)
    return FixFirst(problems if with_folded else listed, folded)


def _make_room(problems: list[Problem]) -> None:
    """Fold away all but each suite's first few failing checks, so that other work stays in sight."""
    seen: Counter[str] = Counter()
    for problem in problems:
        seen[problem.suite] += 1
        problem.is_crowded_out = bool(problem.suite) and seen[problem.suite] > MOST_OF_A_SUITE
    problems.sort(key=lambda problem: _GROUPS.index(problem.group))


def problem_of(topic: Topic, *, fresh: bool = False) -> Problem:
    """Return the problem that a topic is in, whether or not it has work left."""
    project, pk, recent = topic.project, topic.current().pk, Recent(topic.project)
    membership = _without_old_lint(project, recent, but=pk)
    return _gather(project, membership, recent, _returned(project, membership, recent), [pk], fresh)[0]


def _returned(project: Project, membership: Membership, recent: Recent) -> dict[int, Topic]:
    """Return the shipped changes that a recent run asks for again, each with the fix that it has outlasted.

    The session rules advise whatever is short of perfect, so their asking again says nothing.
    """
    shipped = project.topics.filter(status="shipped").values_list("pk", flat=True)
    asked_for = {pk for pk in shipped if any(_is_telling(m.run) for m in recent.mentions.get(pk, ()))}
    returned = {}
    for key, members in membership.groups(asked_for).items():
        for topic in members:
            fix = latest_fix([topic] if key[0] == LINT else members)
            if topic.pk in asked_for and fix and fix.fixed_at:
                runs = [mention.run.pk for mention in recent.mentions[topic.pk] if _is_telling(mention.run)]
                if project.runs.filter(sides.surely_after_fix(fix.fixed_at, fix.commit), pk__in=runs).exists():
                    returned[topic.pk] = fix
    return returned


def _is_telling(run: Run) -> bool:
    return run.judge == REPORTED or run.is_lint


def _without_old_lint(project: Project, recent: Recent, but: int = 0) -> Membership:
    membership = Membership(project)
    for pk in project.topics.filter(UNACCEPTED_LINT, merged_into=None).values_list("pk", flat=True):
        if pk not in recent.mentions and pk != but:
            membership.drop(pk)
    return membership


def _gather(
    project: Project,
    membership: Membership,
    recent: Recent,
    returned: dict[int, Topic],
    topics: Collection[int],
    fresh: bool,
) -> list[Problem]:
    marked = standings(project, membership, suggestions.suggestions if fresh else suggestions.stored_suggestions)
    problems = []
    for key, members in membership.groups(topics).items():
        back = [topic for topic in members if topic.pk in returned]
        outlasted = marked.outlasted.get(key) or (returned[back[0].pk] if back else None)
        problems.append(Problem(members, recent, marked.marks, outlasted, back))
    _note_what_is_gone(project, problems)
    _look_back(project, problems)
    return problems


def _note_what_is_gone(project: Project, problems: list[Problem]) -> None:
    # The rules' advice is already of current versions alone.
    waiting = [topic for problem in problems for topic in problem.waiting]
    gone = gone_among(project, [topic for topic in waiting if topic.origin != Topic.Origin.LINT])
    for problem in problems:
        if problem.waiting and all(topic.pk in gone for topic in problem.waiting):
            problem.gone = gone[problem.lead.pk]


def _look_back(project: Project, problems: list[Problem]) -> None:
    """Find out from older runs whether a problem that is rare now is a one-off, and what was last said of it."""
    rare = [problem for problem in problems if problem.runs < 2 and not problem.is_lint]
    by_member = {topic.pk: problem for problem in rare for topic in problem.members}
    moments: dict[int, list[datetime]] = defaultdict(list)
    for ids in chunks(by_member):
        for place, hits in counts.topic_counts(project, project.topics.filter(pk__in=ids)).items():
            moments[place.topic] += [hits.first, hits.last]
    for problem in rare:
        # All of a session's runs have its time, so an earlier time is another session's.
        if seen := [moment for topic in problem.members for moment in moments[topic.pk]]:
            problem.seen_earlier = min(seen) < (problem.mentions[-1].run.occurred_at if problem.mentions else max(seen))
    unseen = [pk for pk, problem in by_member.items() if problem.is_pressing and not problem.mentions]
    for pk, occurrences in Mentions(project, project.runs.filter(excluded=False)).latest(unseen).items():
        by_member[pk].earlier_mentions += [Mention(pk, occurrence.run, occurrence.said) for occurrence in occurrences]


def _order(problem: Problem) -> tuple[object, ...]:
    return (
        _GROUPS.index(problem.group),
        problem.priority,
        problem.due or date.max,
        problem.covered_by is not None,
        problem.outlasted is None,
        problem.resembles is None,
        problem.is_lint,  # Its count is of skills, which is no measure of harm.
        (problem.is_about_wording, problem.gravity or 0) if problem.is_lint else (not problem.is_recurring, 0),
        -problem.runs,
        not problem.is_reported,
        -(problem.at_stake[1] if problem.at_stake else 0),
        not problem.ids(Topic.Kind.BUG),
        -problem.mentions[0].run.occurred_at.timestamp() if problem.mentions else 0,
        problem.members[0].pk,
    )
