"""Ties skill reports to the skills that they are about, whichever came first."""

from collections import defaultdict

from django.db.models import QuerySet

from evaluations.core.files import join
from evaluations.core.report import REPORTED
from evaluations.ingest.storage.artifacts.skill_identity import sources_of
from evaluations.ingest.storage.derive import refresh
from evaluations.ingest.storage.links.matching import SkillIndex
from evaluations.ingest.storage.links.namesakes import Stated, parts_of, shared_head, shared_tail, told_apart
from evaluations.judges import rules
from evaluations.models import Artifact, Project, ReceiptLine, Revision, Run, Upload


def _skill_rubrics(project: Project) -> list[str]:
    return [key for key, rubric in project.rubrics.items() if rubric.grades == "skill"]


def link_skills(project: Project, upload: Upload | None) -> None:
    reports = project.runs.filter(rubric__in=_skill_rubrics(project))
    _tell_apart(reports.filter(judge=REPORTED), upload)
    loose = reports.filter(snapshot=None).select_related("revision")
    skills = project.artifacts.filter(kind="skill").select_related("snapshot").defer("snapshot__manifest")
    by_path = _by_path(list(skills)) if loose.exists() else {}
    index = SkillIndex((path, skill.name) for path, skill in by_path.items())
    for run in loose if by_path else ():
        assert run.revision is not None
        is_imported = run.revision.is_imported
        # A rules report that matched no version when it was stored is of a text that is not here.
        if (run.judge == rules.NAME and not is_imported) or (run.artifact_id and is_imported and run.judge != REPORTED):
            continue
        fitting = [by_path[path] for path in index.best(run.report) if _is_nearest(run, path, reports)]
        exported_as = [skill for skill in fitting if is_imported and skill.key == run.revision.subject]
        if skill := _only(exported_as) or _only(fitting) or _beside(run, fitting):
            _link(run, skill, has_version=not is_imported or run.judge == REPORTED)


def _by_path(skills: list[Artifact]) -> dict[str, Artifact]:
    # A report's path may name the repo too, which tells two repos' skills apart.
    paths = {}
    for skill in skills:
        for source in sources_of(skill.snapshot) if skill.snapshot else ():
            if source.repo:
                paths[join(source.repo, source.path)] = skill
    return paths | {skill.key: skill for skill in skills}


def _only(skills: list[Artifact]) -> Artifact | None:
    return skills[0] if len({skill.pk for skill in skills}) == 1 else None


def _tell_apart(reports: QuerySet[Run], upload: Upload | None) -> None:
    """Give different subjects to reports of one name at different paths."""
    if upload:
        sent = upload.revisions.filter(run__rubric__in=_skill_rubrics(upload.project)).values("name")
        if not sent.exists():
            return
        reports = reports.filter(revision__name__in=sent)
    columns = ("revision", "revision__subject", "revision__content__details__path", "revision__file_sha256")
    rows = reports.exclude(revision__origin=Revision.Origin.EXPORT).values_list(
        "revision__name", "pk", *columns, "revision__upload", "revision__occurred_at"
    )
    by_name = defaultdict(list)
    for name, run, revision, subject, path, file, upload_id, at in rows:
        stated = Stated(str(path or ""), file, (upload_id, at.date()))
        by_name[name].append((run, revision, subject, stated))
    for same_name in by_name.values():
        ends = told_apart([stated for *_, stated in same_name])
        for (run_id, revision, subject, _), end in zip(same_name, ends, strict=True):
            if end and end != subject:
                Revision.objects.filter(pk=revision).update(subject=end)
                run = Run.objects.get(pk=run_id)
                run.artifact = run.snapshot = None  # It was linked when the name seemed to mean one skill.
                refresh(run)


def _is_nearest(run: Run, skill_path: str, reports: QuerySet[Run]) -> bool:
    """Return whether the skill's path fits this report better than it fits those on other skills of its name."""
    assert run.revision is not None
    name, subject, path = run.revision.name, run.revision.subject, parts_of(skill_path)
    if subject == name or path == parts_of(subject) or run.judge != REPORTED or run.revision.is_imported:
        return True
    namesakes = reports.filter(judge=REPORTED, revision__name=name).exclude(revision__subject__in=(subject, name))
    fits = [shared_tail(path, parts_of(other)) for other in set(namesakes.values_list("revision__subject", flat=True))]
    return shared_tail(path, parts_of(subject)) > max(fits, default=0)


def _beside(run: Run, skills: list[Artifact]) -> Artifact | None:
    """Of skills that fit alike, return the one that was uploaded nearest to the report."""
    line = ReceiptLine.objects.filter(run=run).order_by("pk").first() if skills else None
    if line is None:
        return None
    sent = ReceiptLine.objects.filter(upload=line.upload_id, artifact__in=skills).exclude(snapshot=None)
    nearness = {
        pk: shared_head(line.path.split("/"), path.split("/")) for pk, path in sent.values_list("artifact", "path")
    }
    return _only([skill for skill in skills if skill.pk in nearness and nearness[skill.pk] == max(nearness.values())])


def _link(run: Run, skill: Artifact, *, has_version: bool) -> None:
    # Without `has_version`, another instance judged a text that may not be here.
    assert run.revision is not None
    if has_version:
        versions = skill.snapshots.order_by("pk")
        # The report is about the version that was current when it came.
        known = versions.filter(upload_id__lte=run.revision.upload_id)
        run.snapshot = known.filter(pk=skill.snapshot_id or 0).first() or known.last() or versions.first()
    run.artifact = skill
    refresh(run)
