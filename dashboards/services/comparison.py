"""Runs side by side, and groups of runs against each other."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Q, QuerySet

from dashboards.analysis.measures import naming
from dashboards.analysis.measures.metrics import without_breakdowns
from dashboards.models import Occurrence, Topic
from dashboards.queries.filters import Series
from dashboards.templatetags.display import when
from dashboards.templatetags.figures import apart
from dashboards.topics.lists.ranking import bug_shares
from dashboards.versions.sides import Labels, Side, having
from evaluations.core.errors import Refusal
from evaluations.core.report import judge_title
from evaluations.ingest.storage import originals
from evaluations.models import Run
from evaluations.rubrics import Rubric

if TYPE_CHECKING:
    from dashboards.analysis.intervals import Difference

MOST_RUNS = 6


@dataclass(frozen=True)
class Cell:
    value: Any
    change: float | None = None  # From the first run.
    judgement: str = ""
    weight: float | None = None
    evidence: str = ""


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    cells: list[Cell]

    @property
    def differs(self) -> bool:
        return len({(cell.value, cell.weight) for cell in self.cells}) > 1

    @property
    def shown(self) -> list[tuple[str, Cell]]:
        return list(zip(apart([cell.value for cell in self.cells]), self.cells, strict=True))


@dataclass(frozen=True)
class BugRow:
    topic: Topic
    present: list[bool]

    @property
    def change(self) -> str:
        """Return the change from the first run to the last."""
        first, last = self.present[0], self.present[-1]
        return "persisting" if first and last else "gone" if first else "new" if last else "came and went"


def load(runs: QuerySet[Run], ids: Sequence[int]) -> list[Run]:
    """Return the runs with these ids, in the order asked for."""
    if not 2 <= len(ids) <= MOST_RUNS:
        raise Refusal(f"Compare two to six different runs, not {len(ids)}.")
    by_id = runs.select_related("revision", "snapshot", "project").prefetch_related("labels").in_bulk(ids)
    if missing := [str(pk) for pk in ids if pk not in by_id]:
        raise Refusal(f"There is no run {', '.join(missing)}. It may have been deleted.")
    return [by_id[pk] for pk in ids]


def previous_of(run: Run) -> int | None:
    """Return the run that this one follows, or else the one before it: of its own case, if that has one."""
    earlier = Q(occurred_at__lte=run.occurred_at) & (Q(occurred_at__lt=run.occurred_at) | Q(pk__lt=run.pk))
    series = Run.objects.filter(earlier, project_id=run.project_id, rubric=run.rubric, judge=run.judge, excluded=False)
    same = series.filter(subject=run.subject).order_by("-occurred_at", "-pk")
    if run.previous_id:
        return run.previous_id
    same_case = same.filter(case_key=run.case_key)
    arm = run.label_map.get("arm")
    choices = [same_case.filter(having("arm", [arm]))] if arm else []
    for choice in (*choices, same_case, same):
        if previous := choice.values_list("pk", flat=True).first():
            return previous
    return None


def names_of(runs: list[Run]) -> list[str]:
    """Return the runs' names, with whatever it takes to tell runs of one name apart."""
    if len({run.name for run in runs}) == len(runs):
        return [run.name for run in runs]
    judges = len({run.judge for run in runs}) == len(runs)
    return [f"{judge_title(run.judge) if judges else when(run.occurred_at)} · {run.name}" for run in runs]


def _row(key: str, runs: list[Run], value: Callable[[Run], Any], rubric: Rubric) -> Row:
    first, way, cells = value(runs[0]), naming.better_way(key, rubric), []
    for run in runs:
        amount, score = value(run), run.report.scores.get(key)
        comparable = run is not runs[0] and run.rubric == runs[0].rubric and None not in (amount, first)
        change = round(amount - first, 6) if comparable else None
        evidence = score.evidence if score else ""
        cells.append(Cell(amount, change, naming.judgement(change, way), run.weights.get(key), evidence))
    return Row(key, naming.title(key, rubric), cells)


def score_rows(runs: list[Run]) -> list[Row]:
    rubrics = {key: run.rules for run in runs for key in run.scores}
    criteria = [_row(key, runs, lambda run, key=key: run.scores.get(key), rubric) for key, rubric in rubrics.items()]  # type: ignore[misc]
    return [_row("overall", runs, lambda run: run.overall, runs[0].rules), *criteria]


def metric_rows(runs: list[Run]) -> list[Row]:
    names = without_breakdowns(name for run in runs for name in run.numbers)
    return [_row(name, runs, lambda run, name=name: run.numbers.get(name), runs[0].rules) for name in names]  # type: ignore[misc]


def label_rows(runs: list[Run]) -> list[Row]:
    keys = sorted({key for run in runs for key in run.label_map})
    return [Row(key, key, [Cell(run.label_map.get(key)) for run in runs]) for key in keys]


def bug_rows(runs: list[Run]) -> list[BugRow]:
    hits = set(Occurrence.objects.filter(run__in=runs, wording__topic__kind="bug").values_list("wording__topic", "run"))
    topics = Topic.objects.filter(pk__in={topic for topic, _ in hits}).select_related("project").order_by("pk")
    rows = [BugRow(topic, [(topic.pk, run.pk) in hits for run in runs]) for topic in topics]
    return sorted(rows, key=lambda row: ("new", "persisting", "gone", "came and went").index(row.change))


def cautions(runs: list[Run]) -> Iterator[str]:
    yield from sorted({run.rules.note for run in runs} - {""})
    if len({run.rubric for run in runs}) > 1:
        yield "These runs follow different rubrics, so their scores measure different things."
        return
    if len({run.case_key for run in runs} - {""}) > 1:
        yield "These runs are of different cases, which can differ far more than two versions do."
    if len({(run.judge, run.label_map.get("grader")) for run in runs}) > 1:
        yield "These runs have different judges or graders, which can move scores by itself."
    if runs[0].rules.judge_sets_weights and any(run.weights != runs[0].weights for run in runs):
        shown = ", ".join("none" if run.default_overall is None else str(run.default_overall) for run in runs)
        yield f"Their weights differ. With the default weights the overalls are {shown}."
    if any(run.partial for run in runs):
        yield "A partly scored run's overall covers only the criteria that were scored."


def skill_diffs(runs: list[Run]) -> list[dict[str, Any]]:
    """Return each later run's SKILL.md against the first's. `lines` is None where either was not uploaded."""
    if any(run.rules.grades != "skill" for run in runs):
        return []
    first, *later = map(_skill_lines, runs)
    diffs = []
    for run, text in zip(runs[1:], later, strict=True):
        lines = None if first is None or text is None else list(difflib.unified_diff(first, text, lineterm=""))[2:]
        diffs.append({"run": run, "lines": lines})
    return diffs


def _skill_lines(run: Run) -> list[str] | None:
    original = run.snapshot and run.snapshot.originals.filter(path=run.snapshot.details["file"]).first()
    try:
        return originals.text_of(original).splitlines()[:5000] if original else None
    except Refusal:
        return None


@dataclass(frozen=True)
class GroupRow:
    title: str
    size: "Difference"
    judgement: str  # Only where the interval leaves out zero.


def groups(
    series: Series, one: QuerySet[Run], other: QuerySet[Run], chosen_by: Sequence[Labels] = ({}, {})
) -> dict[str, Any]:
    """Compare the second group of a series' runs with the first. `chosen_by` has each one's labels and subject."""
    from dashboards.versions import wording
    from dashboards.versions.comparison import Comparison, Result

    def rows(results: list[Result]) -> list[GroupRow]:
        return [GroupRow(result.title, result.size, result.judgement) for result in results if result.size]

    compared = Comparison(series, Side("A", one, chosen_by[0]), Side("B", other, chosen_by[1]))
    sizes = [one.count(), other.count()]
    return {
        "sizes": sizes,
        "shared": compared.in_both,
        "paired": compared.is_paired,
        **wording.in_words(compared),
        "scores": rows([compared.overall, *compared.criteria]),
        "metrics": rows(compared.metrics),
        "bugs": bug_shares(series.project, one, other, sizes) if all(sizes) else [],
    }


def group_labels(labels: Iterable[str], subject: str | None) -> Labels:
    """Return what a group's filters say of its runs, for `groups`."""
    chosen_by = {"subject": [subject]} if subject else {}
    for label in labels:
        key, _, value = label.partition("=")
        chosen_by[key] = [value]
    return chosen_by
