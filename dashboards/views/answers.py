"""The two short answers that several pages give: what to fix first, and whether the latest change helped."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.urls import reverse

from dashboards.queries.filters import Series
from dashboards.queries.paging import in_order
from dashboards.templatetags.display import score
from dashboards.topics import owners
from dashboards.topics.problems import reasons
from dashboards.topics.problems.problem import Problem
from evaluations.models import Project, Run, Upload
from evaluations.text.phrasing import counted

if TYPE_CHECKING:
    from dashboards.analysis.versions import Version
    from dashboards.versions.comparison import Comparison
    from dashboards.versions.picking import Lineup

FEWEST_CASES = 3  # With fewer, hardly any change can be told from noise.
_RECENT = 2000


@dataclass(frozen=True)
class Change:
    sides: str
    sentence: str
    verdict: str
    advice: str
    url: str
    has_interval: bool = False


def entries(project: Project, problems: list[Problem], first: int = 1) -> dict[str, Any]:
    """Return what `work/_problems.html` shows."""
    rules, rows = owners.rules_of(project), []
    for number, problem in enumerate(problems, first):
        suggested = None if problem.lead.owner else owners.suggest(problem.lead.file, rules)
        rows.append({"number": number, "problem": problem, "why": reasons.why(problem), "suggested": suggested})
    return {"entries": rows, "people": project.people.all()}


def latest_change(series: Series, runs: QuerySet[Run]) -> Change | None:
    """Compare the latest two versions. Runs that have none are compared case by case, in the order of time."""
    from dashboards.versions.picking import Lineup

    return _latest_in(series, Lineup(series, runs))


def _latest_in(series: Series, lineup: "Lineup") -> Change | None:
    if len(lineup.versions) > 1 and len(lineup.unversioned_pairs) < 2 and not _is_one_at_a_time(series):
        change = _of_versions(lineup, *lineup.pick())
        if later := lineup.unversioned_since_latest:
            note = f"Left out for having no commit: {counted(later, 'later run')}."
            change = replace(change, advice=f"{change.advice} {note}".strip())
        return change
    if len(lineup.unversioned_pairs or lineup.pairs) > 1 and not _is_one_at_a_time(series):
        return _change(lineup.compare_latest(), "Each case's latest run against its run before", {"latest": "yes"})
    return _of_one_pair(series, *lineup.pairs[-1]) if lineup.pairs else None


def change_by(upload: Upload, series: Series, *, is_latest: bool) -> Change | None:
    """Compare the version that an upload brought with the one before. Failing that, give the latest change."""
    from dashboards.versions.picking import Lineup

    lineup = Lineup(series, series.runs)
    newest = series.runs.filter(pk__in=upload.lines.values("run")).order_by("-occurred_at", "-pk").first()
    labels = newest.label_map if newest else {}
    new = lineup.named(labels.get("version") or labels.get("commit", ""))
    if new and lineup.versions.index(new) and not _is_one_at_a_time(series):
        return _of_versions(lineup, *lineup.pick(new_name=new.name))
    return _latest_in(series, lineup) if is_latest else None


def _is_one_at_a_time(series: Series) -> bool:
    """Return whether its things are mended one by one, so that a commit is no new run of them all."""
    return series.rubric.grades in ("skill", "story", "output", "analysis")


def _of_versions(lineup: "Lineup", base: "Version", new: "Version") -> Change:
    query = {"base": base.name, "new": new.name}
    return _change(lineup.compare(base, new), f"{new.title} against {base.title}", query)


def _change(compared: "Comparison", sides: str, query: dict[str, str]) -> Change:
    from dashboards.versions import wording

    series = compared.series
    query = series.key | ({"subject": series.suite} if series.suite else {}) | query
    url = reverse("versions", args=[series.project.slug], query=query)
    overall = compared.overall
    has_interval = overall.size is not None and overall.size.low is not None
    return Change(sides, wording.sentence(compared), overall.verdict, wording.advice(compared), url, has_interval)


def _of_one_pair(series: Series, before: int, after: int) -> Change:
    """Say how one thing's last two runs differ. That is no verdict, since one pair shows nothing of the noise."""
    old, new = in_order(series.project.runs.all(), [before, after])
    words = []
    for run in (old, new):
        band = "" if run.is_lint else run.band.replace("_", " ")
        overall = "" if run.overall is None else score(run.overall, run.rules)
        parts = (overall, band, f"({run.scored})" if run.partial else "")
        words.append(" ".join(filter(None, parts)) or "no score")
    sentence = f"{'Practices stated' if new.is_lint else 'It'} went from {words[0]} to {words[1]}."
    advice = f"One case cannot tell a gain from noise. Run at least {FEWEST_CASES} again."
    url = reverse("compare", args=[series.project.slug], query={"run": [before, after]})
    return Change(f"{new.name} against its run before", sentence, "", "" if _is_one_at_a_time(series) else advice, url)


def next_step(series: Series) -> str:
    """Say what to do, for a series that has nothing to compare yet."""
    if _is_one_at_a_time(series):
        return f"Change one {series.rubric.grades}, and have it graded again. The two runs are then set side by side."
    runs = series.runs if series.suite else series.project.runs.filter(rubric=series.rubric.key, excluded=False)
    cases = len(set(runs.order_by("-occurred_at", "-pk").values_list("case_key", flat=True)[:_RECENT]) - {""})
    if not cases:
        return "These runs name no case. Set each one's case in Runs, so that it can be compared with its next run."
    again = "the same case" if cases == 1 else f"the same {counted(cases, 'case')}"
    step = f"Make one change, run {again} again, and upload the new runs with their commit."
    if cases < FEWEST_CASES:
        step += f" Add {counted(FEWEST_CASES - cases, 'more case')} too: with fewer, noise hides a gain."
    return step
