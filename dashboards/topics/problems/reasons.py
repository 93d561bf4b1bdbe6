"""Says why a problem is where it is in the list."""

from django.utils import timezone

from dashboards import times
from dashboards.models import Topic
from dashboards.topics.problems.problem import Problem
from dashboards.topics.problems.recent import WINDOW
from evaluations.core.errors import quote
from evaluations.text.phrasing import counted

ONLY_A_HINT = "The rules only match wording. Change a skill if its runs show this fault, never to raise its score."


def why(problem: Problem) -> str:
    sentences = [_pressure(problem), _since_the_fix(problem), _reach(problem)]
    if problem.gone:
        sentences.append(f"{problem.gone} no longer exists.")
    if problem.is_about_wording:
        sentences.append(ONLY_A_HINT)
    if not problem.waiting:
        sentences.append("Nothing in it is still to do.")
    return " ".join(filter(None, sentences))


def _pressure(problem: Problem) -> str:
    parts = []
    if problem.priority != Topic.Priority.NORMAL:
        name = Topic.Priority(problem.priority).label.lower()
        parts.append("marked urgent" if problem.priority == Topic.Priority.URGENT else f"marked as {name} priority")
    if problem.due:
        parts.append(f"{'overdue since' if problem.due < timezone.localdate() else 'due on'} {problem.due}")
    return f"It is {' and '.join(parts)}." if parts else ""


def _since_the_fix(problem: Problem) -> str:
    if problem.outlasted:
        return f"It is back after the fix of {_day(problem.outlasted)}."
    if fix := problem.covered_by:
        return f"It may be covered by {quote(fix.title)}, {fix.status} on {_day(fix)}: no run since has it."
    if bug := problem.resembles:
        return f"It resembles {quote(bug.title)}, resolved on {_day(bug)}, which may be back."
    return ""


def _day(fix: Topic) -> str:
    return times.day_of(fix.fixed_at).isoformat() if fix.fixed_at else "an unknown day"


def _reach(problem: Problem) -> str:
    if not problem.mentions:
        if problem.is_own:
            return "Someone on the team added it."
        if problem.suite:
            return f"The latest version of {problem.suite} does not fail it."
        if problem.is_lint:
            return "The rules raise it for no skill's current version."
        return f"Not seen in the last {WINDOW} runs."
    if problem.is_lint:
        return f"The rules raise it for {problem.runs:,} of {counted(problem.of, 'skill')}."
    if problem.suite:
        reach = (
            f"It fails in {problem.runs:,} of {counted(problem.of, 'case')} in the latest version of {problem.suite}"
        )
        return f"{reach}, which has worse failures." if problem.is_crowded_out else f"{reach}."
    noun = "session" if all(mention.run.rules.grades == "session" for mention in problem.mentions) else "run"
    verb = "Seen in" if problem.is_reported or problem.ids(Topic.Kind.BUG) else "The rules advise it for"
    reach = f"{verb} {problem.runs:,} of {counted(problem.of, f'recent {noun}')}"
    if problem.runs == 1 and problem.seen_earlier:
        reach += ", and earlier too"
    if problem.at_stake and round(problem.at_stake[1], 1):
        reach += f", with up to {problem.at_stake[1]:.1f} points at stake in {problem.at_stake[0]}"
    return f"{reach}."
