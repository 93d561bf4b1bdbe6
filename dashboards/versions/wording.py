"""A comparison in words. None of them is a user's, so they are safe in any format."""

from math import ceil
from typing import Any

import numpy as np
from django.template.defaultfilters import pluralize

from dashboards.analysis.cases import paired
from dashboards.analysis.cases.units import units_in
from dashboards.analysis.trends import known_values
from dashboards.templatetags.display import signed
from dashboards.versions.comparison import BETTER, TOO_FEW, UNCLEAR, WORSE, Comparison
from dashboards.versions.sides import having, values_of
from evaluations.core.labels import DIRTY
from evaluations.models import RubricVersion
from evaluations.rubrics.own import OwnRubric

_MOST_WORTH_RUNNING = 1000


def in_words(comparison: Comparison) -> dict[str, Any]:
    """Return all that pages and JSON say of a comparison."""
    return {
        "sentence": sentence(comparison),
        "method": method(comparison),
        "advice": advice(comparison),
        "cautions": cautions(comparison),
    }


def sentence(comparison: Comparison) -> str:
    """Return the verdict, such as "Better on 5 of 5 cases, +0.9 (0.3 to 1.5), at twice the cost"."""
    overall = comparison.overall
    size, verdict = overall.size, overall.verdict
    if size is None and comparison.is_of_skill_versions and not len(comparison.shared_units):
        return "Nothing to compare: the two hold different skills. Each skill's page says what changed in it."
    if size is None:
        return "Too few runs to tell: one side has no fully scored run."
    wins, losses, _ = overall.tally
    runs = f"{_count(size.runs_after, 'run')} against {size.runs_before:,}"
    if verdict == TOO_FEW:
        opening = f"Too few runs to tell: {runs}"
    elif not comparison.is_paired:
        opening = f"{'No clear change' if verdict == UNCLEAR else verdict.capitalize()} in {runs}, unpaired"
    elif verdict in (BETTER, WORSE):
        opening = f"{verdict.capitalize()} on {wins if verdict == BETTER else losses:,} of {size.cases:,} cases"
    else:
        opening = f"No clear change: {wins:,} of {size.cases:,} cases rose and {losses:,} fell"
    return ", ".join(filter(None, (opening, _amount(size), _cost(comparison.cost_ratio)))) + "."


def _amount(size: paired.Estimate) -> str:
    if size.low is None or size.high is None:
        return signed(size.change)
    # A clear change must not seem to reach zero.
    nearest = min(abs(size.low), abs(size.high))
    places = 1 if not size.is_clear or nearest >= 0.05 else 2 if nearest >= 0.005 else 3
    low, high = (signed(end, places).removeprefix("+") for end in (size.low, size.high))
    return f"{signed(size.change, places)} ({low} to {high})"


def _cost(ratio: float | None) -> str:
    if ratio is None:
        return ""
    for usual, words in ((0.5, "half the"), (1, "about the same"), (2, "twice the")):
        if abs(ratio / usual - 1) < 0.04:
            return f"at {words} cost"
    if ratio >= 1.5:
        return f"at {f'{ratio:,.1f}'.removesuffix('.0')} times the cost"
    return f"at {abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} cost"


def more_cases(comparison: Comparison) -> int | None:
    """Return about how many more cases would settle an unclear paired change of this size."""
    size = comparison.overall.size
    if size is None or not comparison.is_paired or comparison.overall.verdict != UNCLEAR:
        return None
    needed = paired.cases_needed(size)
    return None if needed is None else needed - size.cases


def advice(comparison: Comparison) -> str:
    """Say what would settle the verdict, if it is not settled."""
    size, more = comparison.overall.size, more_cases(comparison)
    if size is None or comparison.overall.verdict in (BETTER, WORSE):
        return ""
    if not comparison.is_paired:
        return (
            "Run at least three of the same cases on both sides. Scores vary more between cases than between versions."
        )
    if more is None or more > _MOST_WORTH_RUNNING:
        return "The two are so close that more runs are unlikely to part them. Any real change lies in that interval."
    repeats = ceil((size.cases + more) / size.cases * (size.runs_before + size.runs_after) / (2 * size.cases))
    return (
        f"About {_count(more, 'more case')} would settle a change of this size. "
        f"So might {repeats:,} runs of each case on each side, if the cases disagree only by noise."
    )


def method(comparison: Comparison) -> str:
    if comparison.is_paired:
        return "Paired by case: each case is set against itself, with its repeats averaged first."
    return "Not paired: the sides share under two scored cases, so a change of cases could explain any difference."


def cautions(comparison: Comparison) -> list[str]:
    """List what the comparison leaves out, and what else could explain it."""
    frame, sentences = comparison.frame, []
    if isinstance(comparison.rubric, OwnRubric):
        used = {n for side in (comparison.base, comparison.new) for n in values_of(side.runs, RubricVersion.LABEL)}
        if len(used) > 1:
            sentences.append("These runs were graded by different versions of the rubric, which may explain a change.")
    for side in (comparison.base, comparison.new):
        if dirty := side.runs.filter(having(DIRTY)).count():
            sentences.append(f"Pushed with uncommitted changes, so not quite {side.title}: {_count(dirty, 'run')}.")
    if comparison.in_both:
        sentences.append(
            f"Chosen for both sides, and counted only on the smaller: {_count(comparison.in_both, 'run')}."
        )
    if unscored := int(np.isnan(known_values(frame, "overall")).sum()):
        sentences.append(f"Left out of the overall for not being fully scored: {_count(unscored, 'run')}.")
    if not comparison.is_paired:
        return [*sentences, *_why_unpaired(comparison)]
    if caseless := int((~comparison.units.has_case).sum()):
        sentences.append(f"Left out for having no case: {_count(caseless, 'run')}.")
    if lone := sum(case.change is None for case in comparison.cases):
        sentences.append(f"Left out for having no score on one side: {_count(lone, 'case')}.")
    return sentences


def _why_unpaired(comparison: Comparison) -> list[str]:
    sentences = []
    for name in ("model", "arm", "subject"):
        codes = units_in(comparison.frame, comparison.rubric, (*comparison.compared, name)).codes
        shared = np.intersect1d(codes[comparison.is_new], codes[~comparison.is_new])
        if len(shared) > max(len(comparison.shared_units), 1):
            sentences.append(f"The sides ran the same cases, but the {name} differs. Compare by {name} to pair them.")
    return sentences


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
