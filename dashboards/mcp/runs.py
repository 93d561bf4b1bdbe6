"""Tools for runs, trends and versions."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from pydantic import Field

from dashboards.api.common.inputs import Body, Case, Id, Page, Words
from dashboards.api.common.selection import Filters, RubricKey, WhichSeries
from dashboards.api.insights.versions import list_version_levels
from dashboards.mcp.answers import Answer, Paged, paged, quoted, short
from dashboards.mcp.tools import Call, tool
from dashboards.queries import lists
from dashboards.queries.filters import all_series
from dashboards.services import results
from dashboards.versions import sides
from evaluations.core.errors import NotFound, Refusal
from evaluations.models import Run
from evaluations.readers.fields.basics import filled
from evaluations.text.printing import timestamp

_NO_RUNS = "No runs fit. list_versions names the series that have some, and `evalsite push` sends more."
_AFTER_A_VERDICT = {
    "better": "Record the fix with update_work.",
    "worse": "Do not record it as shipped. Revert or rework the change.",
    "unclear": "Record the fix with update_work, and report it as unconfirmed.",
    "too_few": "Nothing is shown either way. Run the same cases on both versions, or report the fix as unconfirmed.",
}


class OfSeries(WhichSeries, Paged):
    pass


class Listing(Paged):
    rubric: RubricKey | None = None
    judge: Words | None = None
    subject: Words | None = None
    case: Case | None = None
    band: Words | None = Field(None, description="Such as FAIL or Poor.")
    label: Words | None = Field(None, pattern="=", description="KEY=VALUE, such as commit=1624959.")
    q: Words | None = Field(None, description="Words in its name, subject, case or labels.")


class One(Body):
    id: Id


class Sides(OfSeries):
    base: Words | list[Words] = Field([], description="KEY=VALUE. Default: the baseline, or the version before.")
    new: Words | list[Words] = Field([], description="KEY=VALUE, such as commit=1624959. Default: the latest version.")


def stored_run(call: Call, pk: int) -> Run:
    if run := call.project.runs.select_related("revision", "snapshot").filter(pk=pk).first():
        return run
    raise NotFound(f"This project has no run {pk}. list_runs gives the ids.")


def run_summary(call: Call, run: Run, **texts: Any) -> Answer:
    facts = {"id": run.pk, "rubric": run.rubric, "judge": run.judge, "overall": run.overall, "band": run.band}
    facts |= {"occurred_at": timestamp(run.occurred_at), "url": call.link(run.get_absolute_url())}
    facts |= {flag: True for flag in ("partial", "excluded") if getattr(run, flag)}
    return facts | quoted(name=run.name, subject=run.subject, case=run.case, labels=run.label_map, **texts)


@tool()
def list_runs(call: Call, asked: Listing) -> Answer:
    """List runs, newest first. A run is one judge's grading of one session, skill, output or case."""
    chosen = asked.model_dump(exclude={"limit", "offset", "label"})
    runs = Filters(**chosen, label=[asked.label] if asked.label else []).apply(call.project.runs.all())
    ordered = lists.sorted_runs(runs, "-time").prefetch_related("labels")
    answer = paged(ordered, asked, lambda run: run_summary(call, run))
    return answer | ({} if answer["count"] else {"next": _NO_RUNS})


@tool()
def get_run(call: Call, asked: One) -> Answer:
    """Show a run: each score with its evidence, a case's input, output and checks, its metrics and what it raised."""
    run = stored_run(call, asked.id)
    report, raised = run.report, []
    for pk, kind, said in run.occurrences.order_by("pk").values_list("wording__topic", "wording__topic__kind", "said"):
        raised.append({"id": pk, "kind": kind, "text": said.get("description") or said["title"]})
    checks = sorted(report.details.get("checks", ()), key=lambda check: check["passed"] is True)
    texts = {
        "why_this_band": run.reason,
        "scores": {key: {"score": score.value, "evidence": score.evidence} for key, score in report.scores.items()},
        "checks": [{key: check.get(key) for key in ("name", "passed", "evidence")} for check in checks],
        **{key: report.details.get(key) for key in ("input", "output", "expected", "error")},
        "audit": [finding["message"] for finding in run.audit],
        "metrics": {name: number for name, number in run.numbers.items() if "." not in name},
        "raised": raised,
    }
    return run_summary(call, run, **texts) | filled(artifact=run.artifact_id)


@tool()
def get_trend(call: Call, asked: OfSeries) -> Answer:
    """Give one series' overall scores, newest first, and its shifts: changes of level that noise cannot explain."""
    trend = results.trend(*asked.of(call.project))

    def point(row: dict[str, Any]) -> Answer:
        return {key: row[key] for key in ("run", "occurred_at", "overall", "band")} | quoted(name=row["name"])

    shifts = []
    for shift in reversed(trend["shifts"]):
        shifts.append(
            {"first_run": trend["points"][shift["index"]]["run"], "from": shift["before"], "to": shift["after"]}
        )
    answer = {key: trend[key] for key in ("rubric", "judge")} | paged(trend["points"][::-1], asked, point)
    answer |= {"shifts": short(shifts), "enough_runs_for_a_shift": trend["enough_runs"]}
    return answer | {"url": _page(call, "trends", trend)} | ({} if trend["points"] else {"next": _NO_RUNS})


@tool()
def list_versions(call: Call, asked: OfSeries) -> Answer:
    """List one series' versions, newest first, with each one's mean. Also names the baseline and every series."""
    series, _ = asked.of(call.project)
    everything = Page.model_construct(limit=10**9, offset=0)
    levels = list_version_levels(call.request, call.project.slug, asked, everything)["items"]

    def level(row: dict[str, Any]) -> Answer:
        figures = {key: short(row[key]) for key in ("runs", "cases", "mean")}
        return figures | {"started": timestamp(row["started"])} | quoted(name=row["name"])

    every = [filled(**each.key, subject=each.suite, runs=each.count) for each in all_series(call.project)]
    answer = series.key | paged(levels[::-1], asked, level) | {"url": _page(call, "versions", series.key)}
    texts = quoted(subject=series.suite, baseline=sides.baseline_of(call.project))
    texts["quoted"]["every_series"] = short(every, most=50)
    return answer | texts


@tool()
def compare_versions(call: Call, asked: Sides) -> Answer:
    """Say whether a change helped, by setting each case against itself. `verdict` is better, worse, unclear or too_few.
    Name both sides, and the problem's series. The cases come worst first.
    """
    base, new = ([side] if isinstance(side, str) else side for side in (asked.base, asked.new))
    which = asked.model_dump(include=set(WhichSeries.model_fields))
    whole = results.compare_versions(call.project, base, new, **which)
    verdict = whole["overall"]["verdict"]
    texts = {key: whole[key] for key in ("base", "new", "sentence", "advice", "cautions")}
    texts |= {key: whole[key] for key in ("broken_checks", "new_bugs", "gone_bugs")}
    for group in ("criteria", "metrics"):
        texts[f"{group}_that_moved"] = _moved(whole[group])
    others = _other_series(call, whole, base, new, asked.subject)
    texts |= {"subject": whole.get("subject"), "other_series": others}
    answer = {"verdict": verdict, "next": _advice(whole, others), "overall": short(whole["overall"])}
    answer |= {key: whole[key] for key in ("paired", "rubric", "judge")}
    answer["url"] = _page(call, "versions", filled(**which) | whole, base, new)
    return answer | quoted(**texts) | {"cases": paged(whole["cases"], asked, lambda case: quoted(**case))}


def _other_series(call: Call, shown: Answer, base: list[str], new: list[str], subject: str | None) -> list[Answer]:
    """Return the verdict of each other series with both sides, worst first. A change may harm what it was not for."""
    verdicts = []
    for series in all_series(call.project):
        which = series.key | {"subject": subject if series.suite is None else series.suite}
        if (series.rubric.key, series.judge, series.suite) != (shown["rubric"], shown["judge"], shown.get("subject")):
            with suppress(Refusal):  # It lacks a side.
                other = results.compare_versions(call.project, base, new, **which)
                if (other["base"], other["new"]) == (shown["base"], shown["new"]):
                    verdicts.append(filled(**which) | {"verdict": other["overall"]["verdict"]})
    return sorted(verdicts, key=lambda other: other["verdict"] != "worse")


def _advice(shown: Answer, others: list[Answer]) -> str:
    overall = shown["overall"]
    if overall["verdict"] != "worse" and any(other["verdict"] == "worse" for other in others):
        return f"Another series is worse: see other_series. {_AFTER_A_VERDICT['worse']}"
    advice = _AFTER_A_VERDICT[overall["verdict"]]
    if overall["verdict"] == "unclear" and overall["losses"] > overall["wins"]:
        return f"More cases fell than rose, so read those first, and tell the user. If the change stands: {advice}"
    return advice


def _moved(measures: dict[str, Any]) -> list[Answer]:
    """Return the measures that changed, with the clear changes first."""
    moved = [(name, row) for name, row in measures.items() if row["change"]]
    moved.sort(key=lambda pair: pair[1]["verdict"] in ("unclear", "too_few"))
    return [{"name": name, **{key: row[key] for key in ("base", "new", "verdict")}} for name, row in moved]


def _page(call: Call, name: str, series: dict[str, Any], *chosen: list[str]) -> str:
    """Return a link to a series' page. `chosen` are a comparison's sides, which the page takes as one label each."""
    query = filled(**{key: series.get(key) for key in ("rubric", "judge", "subject", "case")})
    for side, labels in zip(("base", "new"), chosen, strict=False):
        if len(labels) == 1:
            query["by"], _, query[side] = labels[0].partition("=")
    return call.link(f"{reverse(name, args=[call.project.slug])}?{urlencode(query)}")
