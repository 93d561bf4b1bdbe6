"""The plan's part on problems."""

from collections.abc import Iterator
from itertools import groupby

from django.conf import settings

from dashboards.models import Topic
from dashboards.services.plan.quoting import copyable, text
from dashboards.topics.lists.mentions import Mentions
from dashboards.topics.problems import reasons
from dashboards.topics.problems.gone import path_of
from dashboards.topics.problems.problem import Problem
from evaluations.text.phrasing import counted
from evaluations.writers.parts import section

_MOST_MEMBERS = 12


def sections(problems: list[Problem], mentions: Mentions) -> Iterator[str]:
    """Yield a section for each group of problems."""
    for heading, group in groupby(enumerate(problems, 1), lambda pair: pair[1].heading):
        entries = (_entry(number, problem, mentions) for number, problem in group)
        yield section(f"## {heading}", "\n\n".join(entries))


def _entry(number: int, problem: Problem, mentions: Mentions) -> str:
    facts = {
        "Why": text(reasons.why(problem)),
        "Priority": Topic.Priority(problem.priority).label.lower(),
        "Link": copyable(settings.PUBLIC_URL + problem.get_absolute_url()),
        "Files": ", ".join(map(copyable, problem.files[:_MOST_MEMBERS])),
    }
    if not problem.files:
        facts["Files that the same runs point to"] = ", ".join(map(copyable, mentions.files_near(problem.lead.pk)))
    if problem.watcher:
        values = ", ".join(f"{value:.4g}" for _, value in problem.trend)
        facts["Metric to watch"] = text(problem.watcher.watching) + (f". Oldest first: {values}" if values else "")
    lines = [f"- **{label}:** {fact}" for label, fact in facts.items() if fact]
    if problem.is_about_wording:
        # With the rules' advice in hand, an agent would paste it in and gain points for nothing.
        lines.append(f"- **Recommendations:** {', '.join(str(topic.pk) for topic in problem.waiting)}")
    else:
        lines += _members(problem)
        quoted = [f"  - In {text(run.name)}: “{text(said)}”" for run, said in problem.evidence]
        lines += ["- **Evidence:**", *quoted] if quoted and not problem.is_lint else []
    return f"### {number}. {text(problem.title)}\n\n" + "\n".join(lines)


def _members(problem: Problem) -> Iterator[str]:
    waiting = sorted(problem.waiting, key=lambda topic: (topic != problem.lead, topic.priority, -topic.pk))
    shown = [topic for n, topic in enumerate(waiting) if n < _MOST_MEMBERS or topic.priority == Topic.Priority.URGENT]
    for topic in shown:
        standing = [topic.state.replace("_", " "), *([f"owned by {topic.owner}"] if topic.owner else [])]
        if topic.priority != Topic.Priority.NORMAL:
            standing.append(f"{topic.get_priority_display().lower()} priority")
        if mark := problem.marks.get(topic.pk):
            standing.append(mark.name.replace("_", " "))
        yield f"- **{topic.kind.title()} {topic.pk}** ({text(', '.join(standing))}): {text(topic.title)}"
        said = problem.last_said(topic)
        details = {
            "File": copyable(path_of(topic)) if topic.file else "",
            "Reproduction": copyable(said.get("reproduction", "")),
            "Current behaviour": text(said.get("current_behavior", "")),
            "Desired behaviour": text(said.get("desired_behavior", "")),
        }
        yield from (f"  - **{label}:** {detail}" for label, detail in details.items() if detail)
    if len(waiting) > len(shown):
        yield f"- Its page has {counted(len(waiting) - len(shown), 'more item')}."
