"""The two short answers that several pages give: what to fix first, and whether the latest change helped."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Max, QuerySet
from django.urls import reverse

from dashboards import times
from dashboards.queries.filters import Series
from dashboards.topics import owners
from dashboards.topics.problems import reasons
from dashboards.topics.problems.problem import Problem
from dashboards.versions.sides import Side
from evaluations.core.errors import quote
from evaluations.models import Project, Revision, Run, Upload
from evaluations.text.phrasing import counted

if TYPE_CHECKING:
    from dashboards.versions.comparison import Comparison

FEWEST_CASES = 3  # With fewer, hardly any change can be told from noise.
_RECENT = 2000


@dataclass(frozen=True)
class Change:
    sides: str
    sentence: str
    verdict: str
    advice: str
    url: str


def entries(project: Project, problems: list[Problem], first: int = 1) -> dict[str, Any]:
    """Return what `work/_problems.html` shows."""
    rules, rows = owners.rules_of(project), []
    for number, problem in enumerate(problems, first):
        suggested = None if problem.lead.owner else owners.suggest(problem.lead.file, rules)
        rows.append({"number": number, "problem": problem, "why": reasons.why(problem), "suggested": suggested})
    return {"entries": rows, "people": project.people.all()}


def latest_change(series: Series, runs: QuerySet[Run]) -> Change | None:
    """Compare the latest two versions. Where there are not two, compare the latest two uploads of the same cases."""
    from dashboards.versions.picking import Lineup

    lineup = Lineup(series, runs)
    if len(lineup.versions) > 1:
        return _change(lineup.compare(*lineup.pick()), "versions", {})
    newest = runs.order_by("-pk").values("pk")[:1]
    first_sent = Revision.objects.filter(run__in=newest).select_related("upload").defer("content").order_by("pk")
    revision = first_sent.first()
    return _against_earlier_upload(series, runs, revision.upload) if revision else None


def change_by(upload: Upload, series: Series) -> Change | None:
    """Compare the version that an upload brought with the one before, or failing that, with an earlier upload."""
    from dashboards.versions.picking import Lineup

    lineup = Lineup(series, series.runs)
    newest = _sent_in(upload, series.runs).order_by("-occurred_at", "-pk").first()
    labels = newest.label_map if newest else {}
    new = lineup.named(labels.get("version") or labels.get("commit", ""))
    if new and lineup.versions.index(new):
        base, new = lineup.pick(new_name=new.name)
        return _change(lineup.compare(base, new), "versions", {"base": base.name, "new": new.name})
    return _against_earlier_upload(series, series.runs, upload)


def _sent_in(upload: Upload, runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(pk__in=upload.revisions.values("run"))


def _against_earlier_upload(series: Series, runs: QuerySet[Run], upload: Upload) -> Change | None:
    from dashboards.versions.comparison import Comparison

    new = _sent_in(upload, runs)
    cases = set(new.exclude(case_key="").order_by("-pk").values_list("case_key", flat=True)[:_RECENT])
    others = runs.filter(case_key__in=cases).exclude(pk__in=upload.revisions.values("run"))
    latest = Revision.objects.filter(run__in=others.values("pk"), upload__lt=upload).aggregate(pk=Max("upload"))
    earlier = Upload.objects.filter(pk=latest["pk"]).first()
    if earlier is None:
        return None
    names = [quote(one.title, 32) for one in (earlier, upload)]
    if names[0] == names[1]:
        names = [f"of {times.shown(one.created_at)}" for one in (earlier, upload)]
    base = Side(f"the earlier upload {names[0]}", _sent_in(earlier, runs))
    compared = Comparison(series, base, Side(f"The upload {names[1]}", new))
    return _change(compared, "compare-groups", {"a-upload": str(earlier.pk), "b-upload": str(upload.pk)})


def _change(compared: "Comparison", route: str, query: dict[str, str]) -> Change:
    from dashboards.versions import wording

    series = compared.series
    query = series.key | ({"subject": series.suite} if series.suite else {}) | query
    url = reverse(route, args=[series.project.slug], query=query)
    sides = f"{compared.new.title} against {compared.base.title}"
    return Change(sides, wording.sentence(compared), compared.overall.verdict, wording.advice(compared), url)


def next_step(series: Series) -> str:
    """Say what to do, for a series that has nothing to compare yet."""
    if series.rubric.grades == "skill":
        return "Edit a skill and upload it again. Its page then says what changed."
    if series.rubric.grades in ("story", "output", "analysis"):
        return f"Mend the {series.rubric.grades} and evaluate it again. Its run's page then sets the two side by side."
    recent = series.runs.order_by("-occurred_at", "-pk").values_list("case_key", flat=True)[:_RECENT]
    cases = len(set(recent) - {""})
    if not cases:
        return "These runs name no case. Set each one's case in Runs, so that it can be compared with its next run."
    again = "the same case" if cases == 1 else f"the same {counted(cases, 'case')}"
    step = f"Make one change, run {again} again, and upload the new runs with their commit."
    if cases < FEWEST_CASES:
        step += f" Add {counted(FEWEST_CASES - cases, 'more case')} too: with fewer, noise hides a gain."
    return step
