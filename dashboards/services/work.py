"""Bugs, recommendations and problems as the JSON that commands print and the API gives."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from dashboards import github
from dashboards.models import Occurrence, Topic
from dashboards.services import results
from dashboards.topics import owners
from dashboards.topics.fixes import cautions
from dashboards.topics.lists import history, suggestions
from dashboards.topics.lists.ranking import by_share, topics_of
from dashboards.topics.lists.spread import Spread, stored_spreads
from dashboards.topics.problems import reasons
from dashboards.topics.problems.problem import Problem
from dashboards.topics.problems.standing import standings
from evaluations.models import Project
from evaluations.text.printing import timestamp

_AS_STORED = ("kind", "version", "commit", "triaged", "priority", "measure", "better", "guessed", "verdict", "origin")


def shaper(project: Project, kind: str) -> Callable[[tuple[Topic, Spread]], dict[str, Any]]:
    """Return a function that gives a topic's JSON. It loads once what every row needs."""
    similar, rules = suggestions.suggestions(project, kind), owners.rules_of(project)
    marks = standings(project, suggest=lambda *_: similar if kind == Topic.Kind.BUG else {}).marks

    def shape(row: tuple[Topic, Spread]) -> dict[str, Any]:
        topic, spread = row
        mark = marks.get(topic.pk)
        shaped = results.topic(topic, spread) | {field: getattr(topic, field) for field in _AS_STORED}
        shaped |= {
            "fixed_at": topic.fixed_at and timestamp(topic.fixed_at),
            "due": topic.due and topic.due.isoformat(),
            "series": {"subject": None} | topic.series if topic.series else None,
            "runs": spread.runs,
            "similar": [one.topic for one in similar.get(topic.pk, ())],
            "mark": mark and {"name": mark.name, "other": mark.other.pk},
            "merged_into": topic.merged_into_id,
            "url": topic.get_absolute_url(),
        }
        if kind == Topic.Kind.RECOMMENDATION:
            del shaped["classification"]
            suggested = None if topic.owner else owners.suggest(topic.file, rules)
            shaped |= {
                "file": topic.file,
                "pull_request": topic.pull_request,
                "suggested": suggested and suggested.name,
            }
        return shaped

    return shape


def topic_json(topic: Topic, full_url: str) -> dict[str, Any]:
    """Return one topic in full. `full_url` is its page's, for a GitHub issue to link to."""
    shaped = shaper(topic.project, topic.kind)((topic, history.spread(topic)))
    if topic.kind == Topic.Kind.RECOMMENDATION:
        shaped["issue_url"] = github.new_issue_url(topic, full_url)
    return shaped | {"warnings": cautions.at_shipping(topic) or cautions.before_shipping(topic)}


def bug_report(project: Project, *, with_occurrences: bool) -> dict[str, Any]:
    """Return every bug, by the share of runs that it hits, and the name of the method that found the similar ones."""
    similar, seen = suggestions.suggestions(project, Topic.Kind.BUG), defaultdict(list)
    if with_occurrences:
        rows = Occurrence.objects.filter(run__project=project, wording__topic__kind=Topic.Kind.BUG)
        for topic, run, fields in rows.order_by("run__occurred_at", "pk").values_list("wording__topic", "run", "said"):
            seen[topic].append({"run": run, **fields})
    bugs = []
    for bug, spread in by_share(project, topics_of(project, Topic.Kind.BUG), stored_spreads(project))[:]:
        nearest = similar.get(bug.pk, ())
        repeats = {"similar": [one.topic for one in nearest], "likely": [one.topic for one in nearest if one.likely]}
        bugs.append(results.topic(bug, spread) | {"runs": spread.runs, "occurrences": seen[bug.pk], **repeats})
    return {"bugs": bugs, "similarity": suggestions.method().name}


def problem_json(problem: Problem) -> dict[str, Any]:
    lead = problem.lead
    return {
        "id": lead.pk,
        "title": problem.title,
        "why": reasons.why(problem),
        "group": problem.group.value,
        "runs": problem.runs,
        "of": problem.of,
        "recurring": problem.is_recurring,
        "regressed": problem.outlasted is not None,
        "may_be_back": problem.resembles is not None,
        "may_be_covered": problem.covered_by is not None,
        "priority": int(problem.priority),
        "due": problem.due and problem.due.isoformat(),
        "owner": lead.owner.name if lead.owner else None,
        "measure": problem.measure or None,
        "points": round(problem.at_stake[1], 2) if problem.at_stake else None,
        "files": problem.files,
        "bugs": problem.ids(Topic.Kind.BUG),
        "recommendations": problem.ids(Topic.Kind.RECOMMENDATION),
        "evidence": [{"run": run.pk, "name": run.name, "text": text} for run, text in problem.evidence],
        "trend": [{"run": run.pk, "value": value} for run, value in problem.trend],
        "url": problem.get_absolute_url(),
    }
