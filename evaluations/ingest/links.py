"""Ties runs to what may have come in another upload, before or after them."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from evaluations.ingest.carried import DETAIL, IMPORTED_MARK
from evaluations.ingest.derive import GUESSED_TIMES, given_subject, refresh
from evaluations.ingest.keys import run_with
from evaluations.ingest.matching import Graded, SkillIndex, run_before
from evaluations.judges import rules
from evaluations.models import Project, Run
from evaluations.planner import lacking
from evaluations.rubrics import RUBRICS

_IMPORTED = Q(revision__place__endswith=IMPORTED_MARK)


def link(project: Project) -> None:
    _link_skills(project)
    _link_imported(project)
    _link_re_evaluations(project)


def _link_skills(project: Project) -> None:
    rubrics = [key for key, rubric in RUBRICS.items() if rubric.grades == "skill"]
    loose = lacking(project.runs.filter(rubric__in=rubrics), "snapshot")
    # A rules report that matched no version when it was stored is of a text that is not here.
    loose = loose.exclude(judge=rules.NAME).exclude(_IMPORTED).select_related("revision")
    skills = {skill.key: skill for skill in project.artifacts.filter(kind="skill")} if loose.exists() else {}
    index = SkillIndex((skill.key, skill.name) for skill in skills.values())
    for run in loose if skills else ():
        if (path := index.match(run.report)) and run.revision:
            versions = skills[path].snapshots.order_by("pk")
            # The report is about the version that was current when it came.
            known = versions.filter(upload_id__lte=run.revision.upload_id)
            run.snapshot = known.filter(pk=skills[path].snapshot_id or 0).first() or known.last() or versions.first()
            run.artifact = skills[path]
            refresh(run)


def _link_imported(project: Project) -> None:
    """An export says which run each follows, so nothing is guessed."""
    loose = lacking(project.runs.filter(_IMPORTED, previous_overall__isnull=False), "previous")
    for pk in list(loose.values_list("pk", flat=True)):
        run = Run.objects.select_related("revision").get(pk=pk)
        key = run.report.details[DETAIL]["previous"]
        previous = run_with(project, key) if key else None
        if previous and previous.rubric == run.rubric and previous not in (run, *_followers(run)):
            Run.objects.filter(pk=pk).update(previous=previous)
            project.mark_edited()


def _link_re_evaluations(project: Project) -> None:
    # One whose quoted score is not its predecessor's may have been waiting for a missing step.
    loose = project.runs.filter(previous_overall__isnull=False).exclude(previous__overall=F("previous_overall"))
    loose = loose.exclude(_IMPORTED)
    for rubric, judge in set(loose.values_list("rubric", "judge")):
        graded = _graded(project.runs.filter(rubric=rubric, judge=judge))
        in_order = loose.filter(rubric=rubric, judge=judge).order_by("occurred_at", "pk")
        for pk in list(in_order.values_list("pk", flat=True)):
            _link_to_previous(Run.objects.select_related("revision").get(pk=pk), graded)


def _graded(runs: QuerySet[Run]) -> dict[int, Graded]:
    columns = ("subject", "occurred_at", "time_source", "revision__upload_id", "overall", "revision__content__overall")
    graded = {}
    for pk, subject, at, source, upload, overall, stated in runs.values_list("pk", *columns):
        overalls = (overall, None if stated is None else float(stated))
        graded[pk] = Graded(pk, subject, at, source in GUESSED_TIMES, upload, overalls)
    return graded


def _link_to_previous(run: Run, graded: dict[int, Graded]) -> None:
    if run.previous_id in graded and run.previous_overall in graded[run.previous_id].overalls:
        return
    chain = {run.pk, *(later.pk for later in _followers(run))}
    others = (other for other in graded.values() if other.id not in chain)
    named = bool(run.report.name or given_subject(list(run.revisions.select_related("upload"))))
    previous = run_before(graded[run.pk], run.previous_overall or 0, others, named=named)
    if previous and previous != run.previous_id:
        run.previous_id = previous
        for changed in refresh_chains([run]):
            graded[changed.pk].subject = changed.subject


def refresh_chains(runs: Iterable[Run]) -> list[Run]:
    """Refresh these runs, then the re-evaluations that take their subject from them."""
    heads = list(runs)
    chains = [*heads, *(later for run in heads for later in _followers(run))]
    for run in chains:
        refresh(run)
    return chains


def _followers(run: Run) -> list[Run]:
    """The runs further down its chain, nearest first."""
    found: list[Run] = []
    runs = [run]
    while runs := list(Run.objects.filter(previous__in=runs)):
        found += runs
    return found
