"""Loads what the decision needs, and gives the one answer that the command and the API share."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.urls import reverse

from dashboards.gate import candidates, unchecked
from dashboards.gate.decision import Drop, Facts, GateCheck, GatedRun, decide
from dashboards.gate.latest import reasons_to_leave_out
from dashboards.gate.rules import Rules
from dashboards.gate.scopes import Choice, Scope, scope_of
from dashboards.models import Topic
from dashboards.queries.counts import occurrences_in
from dashboards.queries.filters import Series
from dashboards.queries.frames import run_frame
from dashboards.services.shifts import standing_shifts
from dashboards.topics.fixes import sides
from evaluations.core.errors import Refusal
from evaluations.core.labels import parse_labels
from evaluations.models import Project, ReceiptLine, Run
from evaluations.rubrics import BUILT_IN

CHOOSING = ("rubric", "judge", "subject", "label", "upload", "all_uploads", "every_run", "case")
DEMANDING = (
    *("min_score", "min_band", "fail_on", "audit_code", "against"),
    *("allow_empty", "allow_incomplete", "allow_unread"),
)


def understood(asked: dict[str, Any], project: Project | None = None) -> tuple[Choice, Rules]:
    """Read a gate's options. `asked` has the names in CHOOSING and DEMANDING."""
    if project:
        project.check_rubric(asked["rubric"])
    labels = parse_labels(asked["label"])
    if len(labels) < len(asked["label"]) or not all(labels.values()):
        raise Refusal("Each label to choose runs by needs a key of its own and a value, as in commit=1624959.")
    if asked["upload"] is not None and (asked["all_uploads"] or not 0 <= asked["upload"] < 2**62):
        raise Refusal("Choose either one upload by its id, or all uploads.")
    choice = Choice(labels=labels, **{name: asked[name] for name in CHOOSING if name in asked and name != "label"})
    demands = {name: asked[name] for name in ("rubric", *DEMANDING) if name in asked}
    return choice, Rules.asked(**demands, rubrics=project.rubrics if project else BUILT_IN)


def pick(scope: Scope, choice: Choice) -> tuple[list[Run], list[tuple[str, str]]]:
    """Return the runs to check, oldest first, and the reason and name of each other run in the scope."""
    lines = ReceiptLine.objects.filter(kind="run", run__in=scope.runs.values("pk"), upload__undone_at=None)
    if scope.uploads and not choice.labels:
        lines = lines.filter(upload__in=scope.uploads)
    loaded = candidates.load(scope.runs, lines, is_one_build=not choice.all_uploads)
    plain = [candidate for _, candidate in loaded]
    reasons = reasons_to_leave_out(plain, prefer_reported=not choice.judge, every_run=choice.every_run)
    checked, others = [], []
    for run, candidate in loaded:
        if run.pk in reasons:
            others.append((reasons[run.pk], f"{run.name} in {candidate.path}" if candidate.path else run.name))
        else:
            checked.append(run)
    return checked, others


def run_gate(project: Project, choice: Choice, rules: Rules) -> dict[str, Any]:
    scope = scope_of(project, choice)
    runs, passed_over = pick(scope, choice)
    ungraded = unchecked.ungraded(scope, set(scope.held.values_list("artifact", flat=True).distinct()))
    if choice.filters:
        no_run = "It has no run of the rubric, judge, subject or case that was asked for."
        passed_over, ungraded = [*passed_over, *((no_run, path) for path in ungraded)], []
    facts = Facts(
        runs=[_plain(project, run) for run in runs],
        unread=unchecked.unread(scope),
        ungraded=ungraded,
        as_sent=[_plain(project, run) for run in unchecked.sent_earlier_revisions(scope, runs)],
        drops=list(_drops(runs)) if "shift" in rules.fail_on else (),
        regressions=_regressions(scope) if "regression" in rules.fail_on else (),
        unfinished=scope.unfinished,
    )
    checks = decide(rules, facts, project.rubrics)
    compared = list(_against(runs, scope, choice, rules)) if rules.against else []
    checks = [*(check for _, check in compared), *checks]
    return {
        "passed": all(check.outcome != "failed" for check in checks),
        "project": project.slug,
        "upload": scope.uploads[0].pk if scope.uploads and not choice.labels else choice.upload,
        "runs": [asdict(run) for run in facts.runs],
        "checks": [asdict(check) for check in checks],
        "left_out": [asdict(group) for group in unchecked.left_out(scope, choice, passed_over)],
        "rubric_changes": _rubric_changes(project, scope),
        "comparisons": [answer for answer, _ in compared],
    }


def _series_of(runs: list[Run]) -> list[Series]:
    return sorted(set(map(Series.of, runs)), key=lambda series: (series.rubric.key, series.judge, series.suite or ""))


def _rubric_changes(project: Project, scope: Scope) -> list[str]:
    """Say which rubrics the gated uploads changed, since a build could pass by lowering its own bar."""
    versions = project.rubric_versions.filter(upload__in=scope.parts, number__gt=1, is_imported=False).order_by("pk")
    return [f"This upload changed the rubric {each.key}, which is now at version {each.number}." for each in versions]


def _against(runs: list[Run], scope: Scope, choice: Choice, rules: Rules) -> Iterator[tuple[dict[str, Any], GateCheck]]:
    """Yield each series' comparison with the earlier version, as JSON and as a check."""
    from dashboards.versions.against import compare_build
    from dashboards.versions.answer import comparison_json
    from dashboards.versions.comparison import TOO_FEW, WORSE

    for series in _series_of(runs):
        among = series.asked_about(rules.against).runs.filter(**choice.filters)
        comparison, cause = compare_build(series, among, scope.runs, choice.labels, rules.against)
        answer, has_failed = comparison_json(comparison), comparison.overall.verdict in (WORSE, TOO_FEW)
        yield answer, GateCheck("against", "failed" if has_failed else "passed", answer["sentence"], quote=cause)


def _plain(project: Project, run: Run) -> GatedRun:
    audit = {finding["code"]: finding["message"] for finding in run.audit}
    url = settings.PUBLIC_URL + reverse("run", args=[project.slug, run.pk]) if settings.PUBLIC_URL else None
    graded = (run.overall, run.band, audit, url, run.reason, run.partial)
    return GatedRun(run.pk, run.name, run.subject, run.rubric, run.judge, *graded)


def _drops(runs: list[Run]) -> Iterator[Drop]:
    # An upload may hold a pipeline's whole history, and a drop that it has recovered from is no news.
    ids = set({(run.rubric, run.judge, run.subject): run.pk for run in runs}.values())
    for series in _series_of(runs):
        frame = run_frame(series)
        for shift in (reviewed.shift for reviewed in standing_shifts(series, frame) if not reviewed.shift.rose):
            if at_new_level := [int(pk) for pk in frame.loc[shift.after, "id"] if pk in ids]:
                yield Drop(at_new_level[-1], float(shift.size.before), float(shift.size.after), shift.size.runs_after)


def _regressions(scope: Scope) -> list[tuple[int, str]]:
    """Return the bugs that are back in any run of the scope. One need not show in the very last."""
    bugs = Topic.objects.filter(
        regressed=True, is_past=False, pk__in=occurrences_in(scope.runs).values("wording__topic")
    )
    back = []
    for bug in bugs.order_by("pk"):
        if sides.regressing_runs(bug).filter(pk__in=scope.runs.values("pk")).exists():
            back.append((bug.pk, bug.title))
    return back
