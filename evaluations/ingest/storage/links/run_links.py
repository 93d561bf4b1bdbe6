"""Ties runs to what may have come in another upload, before or after them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from evaluations.ingest.exports.imported import DETAIL
from evaluations.ingest.storage.derive import GUESSED_TIMES, given_subject, refresh
from evaluations.ingest.storage.links.matching import Graded, run_before
from evaluations.ingest.storage.links.skill_links import link_skills
from evaluations.ingest.storage.runs.lookup import run_with_key
from evaluations.models import Project, Revision, Run, Upload

_IMPORTED = Q(revision__origin=Revision.Origin.EXPORT)


def link(project: Project, upload: Upload | None = None) -> None:
    """Link runs to skills and to earlier runs. With `upload`, look only at what its runs can have changed."""
    link_skills(project, upload)
    _link_imported(project)
    _link_re_evaluations(project, upload)


def _link_imported(project: Project) -> None:
    # An export says which run each follows, so nothing is guessed.
    loose = project.runs.filter(_IMPORTED, previous_overall__isnull=False, previous=None)
    for pk in list(loose.values_list("pk", flat=True)):
        run = Run.objects.select_related("revision").get(pk=pk)
        key = run.report.details[DETAIL]["previous"]
        previous = run_with_key(project, key) if key else None
        if previous and previous.rubric == run.rubric and previous not in (run, *_followers(run)):
            Run.objects.filter(pk=pk).update(previous=previous)


def _link_re_evaluations(project: Project, upload: Upload | None) -> None:
    # One whose quoted score is not its predecessor's may have been waiting for a missing step.
    loose = project.runs.filter(previous_overall__isnull=False).exclude(previous__overall=F("previous_overall"))
    loose = loose.exclude(_IMPORTED)
    series = set(loose.values_list("rubric", "judge"))  # DISTINCT would make SQLite read all of the runs.
    if upload and series:
        series &= set(upload.revisions.values_list("run__rubric", "run__judge").distinct())
    for rubric, judge in series:
        graded = _graded(project.runs.filter(rubric=rubric, judge=judge))
        news: dict[object, list[Graded]] = defaultdict(list)  # The upload's runs, by subject and by score.
        for run in graded.values():
            for clue in (run.subject, *run.overalls) if upload and run.upload == upload.pk else ():
                news[clue].append(run)
        in_order = loose.filter(rubric=rubric, judge=judge).order_by("occurred_at", "pk")
        for pk, quoted in list(in_order.values_list("pk", "previous_overall")):
            run = graded[pk]
            is_old = upload is not None and run.upload != upload.pk
            if not is_old or run_before(run, quoted or 0, news[run.subject] + news[quoted], named=False):
                _link_to_previous(Run.objects.select_related("revision").get(pk=pk), graded)


def _graded(runs: QuerySet[Run]) -> dict[int, Graded]:
    columns = ("subject", "occurred_at", "time_source", "revision__upload_id", "overall", "revision__content__overall")
    graded = {}
    rows = runs.values_list("pk", *columns, "revision__file_sha256")
    for pk, subject, at, source, upload, overall, stated, file in rows:
        overalls = (overall, None if stated is None else float(stated))
        graded[pk] = Graded(pk, subject, at, source in GUESSED_TIMES, upload, overalls, file or "")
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
    """Return the runs further down its chain, nearest first."""
    chain: list[Run] = []
    runs = [run]
    while runs := list(Run.objects.filter(previous__in=runs)):
        chain += runs
    return chain
