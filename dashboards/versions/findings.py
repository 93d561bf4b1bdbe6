"""What else differs between the sides of a comparison: checks that now fail, bugs, and the code."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np

from dashboards.analysis.cases.units import Unit
from dashboards.analysis.versions import NO_VERSION, versions_in
from dashboards.models import Repository, Topic
from dashboards.queries.counts import occurrences_in
from dashboards.queries.paging import in_order
from dashboards.topics.problems.membership import Membership
from dashboards.versions.comparison import Comparison
from evaluations.rubrics import INCOMPLETE

MOST_BUGS = 20


@dataclass(frozen=True)
class BrokenCheck:
    """A check that every run of a case passed on the base, and that fails on the new side."""

    unit: Unit
    check: str
    failures: int
    runs: int
    base_run: int
    new_run: int  # One that fails it.


@dataclass(frozen=True)
class BugChange:
    topic: Topic
    runs: int
    of: int


@dataclass(frozen=True)
class BugChanges:
    listed: list[BugChange]  # The most widespread.
    count: int


def broken_checks(comparison: Comparison) -> list[BrokenCheck]:
    """Return the checks that went from pass to fail: each run's band, and the criteria that have a bar."""
    frame, rubric = comparison.frame, comparison.rubric
    bands = {band: not rubric.is_failing(band) for band in frame["band"].unique() if band != INCOMPLETE}
    outcomes = {"Band": frame["band"].map(bands)} if rubric.is_known else {}
    for criterion in rubric.criteria:
        scores = frame[criterion.key]
        outcomes[criterion.label] = scores.map({s: rubric.passes(criterion, s) for s in scores.dropna().unique()})
    units, ids, is_new = comparison.units.codes, frame["id"].to_numpy(), comparison.is_new
    broken = []
    for check, outcome in outcomes.items():
        passes = outcome.to_numpy(float)
        on_base, on_new = (side & ~np.isnan(passes) for side in (~is_new, is_new))
        always_passed = np.setdiff1d(units[on_base], units[on_base & (passes == 0)])
        failed = on_new & (passes == 0) & np.isin(units, always_passed)
        sizes = Counter(units[on_new].tolist())
        last_on_base = dict(zip(units[on_base].tolist(), ids[on_base].tolist(), strict=True))
        failures = defaultdict(list)
        for unit, run in zip(units[failed].tolist(), ids[failed].tolist(), strict=True):
            failures[unit].append(run)
        for unit, runs in failures.items():
            counts = len(runs), sizes[unit]
            broken.append(BrokenCheck(comparison.units[unit], check, *counts, last_on_base[unit], runs[-1]))
    return sorted(broken, key=lambda check: str(check.unit).casefold())


def bug_changes(comparison: Comparison) -> dict[str, BugChanges]:
    """Return the `new` bugs and those that are `gone`.

    A bug is neither while the other side has its problem in other words, nor because its case was not run again.
    """
    ids = comparison.frame["id"].to_numpy()
    is_shared = np.isin(comparison.units.codes, comparison.shared_units) | (not comparison.is_paired)
    hits: list[dict[int, set[int]]] = []
    for side, is_own in ((comparison.base, ~comparison.is_new), (comparison.new, comparison.is_new)):
        own_runs, by_bug = set(ids[is_own].tolist()), defaultdict(set)
        occurrences = occurrences_in(side.runs).filter(wording__topic__kind=Topic.Kind.BUG)
        for bug, run in occurrences.values_list("wording__topic", "run"):
            if run in own_runs:
                by_bug[bug].add(run)
        hits.append(by_bug)
    (base, new), changes, problems = hits, {}, Membership(comparison.series.project).keys
    for name, own, other, is_own in (("new", new, base, comparison.is_new), ("gone", base, new, ~comparison.is_new)):
        compared = set(ids[is_own & is_shared].tolist())
        on_both = {problems.get(bug) for bug in other}
        sizes = {bug: len(runs & compared) for bug, runs in own.items() if problems.get(bug) not in on_both}
        sizes = {bug: size for bug, size in sizes.items() if size}
        widest = sorted(sizes, key=lambda bug: (-sizes[bug], bug))[:MOST_BUGS]
        topics = in_order(comparison.series.project.topics.select_related("project"), widest)
        changes[name] = BugChanges([BugChange(topic, sizes[topic.pk], len(compared)) for topic in topics], len(sizes))
    return changes


def commits(comparison: Comparison) -> tuple[str, str] | None:
    """Return the two sides' commits, if each has just one and they differ."""
    versions = versions_in(comparison.frame, "commit")
    base, new = (set(versions.codes[rows].tolist()) - {NO_VERSION} for rows in (~comparison.is_new, comparison.is_new))
    if len(base) == len(new) == 1 and base != new:
        return versions.listed[base.pop()].name, versions.listed[new.pop()].name
    return None


def diff_url(comparison: Comparison) -> str | None:
    """Return the address of the repository's diff between the sides, if Settings names a repository."""
    repository, pair = Repository.objects.filter(project=comparison.series.project).first(), commits(comparison)
    return f"{repository.url}/compare/{quote(pair[0])}...{quote(pair[1])}" if repository and pair else None
