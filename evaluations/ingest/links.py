"""Ties runs to what may have come in another upload, before or after them."""

from decimal import Decimal

from evaluations.ingest.derive import given_subject, refresh
from evaluations.ingest.matching import Graded, SkillIndex, run_before
from evaluations.models import Project, Run
from evaluations.rubrics import RUBRICS


def link(project: Project) -> None:
    _link_skills(project)
    _link_re_evaluations(project)


def _link_skills(project: Project) -> None:
    rubrics = [key for key, rubric in RUBRICS.items() if rubric.grades == "skill"]
    loose = list(project.runs.filter(rubric__in=rubrics, snapshot=None).select_related("revision"))
    if not loose:
        return
    skills = {skill.key: skill for skill in project.artifacts.filter(kind="skill")}
    index = SkillIndex((skill.key, skill.name) for skill in skills.values())
    for run in loose:
        if (path := index.match(run.report)) and run.revision:
            versions = skills[path].snapshots.order_by("pk")
            # The report is about the version that was current when it came.
            run.snapshot = versions.filter(upload_id__lte=run.revision.upload_id).last() or versions.first()
            run.artifact = skills[path]
            refresh(run)


def _link_re_evaluations(project: Project) -> None:
    loose = project.runs.filter(previous_overall__isnull=False, previous=None).select_related("revision")
    for run in loose.order_by("occurred_at", "pk"):
        others = project.runs.filter(rubric=run.rubric, judge=run.judge).exclude(pk__in=_descendants(run))
        columns = ("pk", "subject", "occurred_at", "revision__upload_id", "overall", "revision__content__overall")
        graded = {
            pk: Graded(pk, subject, at, upload, (overall, None if stated is None else float(Decimal(stated))))
            for pk, subject, at, upload, overall, stated in others.values_list(*columns)
        }
        named = bool(run.report.name or given_subject(list(run.revisions.select_related("upload"))))
        run.previous_id = run_before(graded[run.pk], run.previous_overall or 0, list(graded.values()), named=named)
        if run.previous_id:
            refresh(run)


def _descendants(run: Run) -> list[int]:
    found: list[int] = []
    newest = [run.pk]
    while newest := list(Run.objects.filter(previous__in=newest).values_list("pk", flat=True)):
        found += newest
    return found
