from typing import Any

from django.contrib import messages
from django.core.files import File
from django.core.files.base import ContentFile
from django.db.models import Case, Count, Min, Q, QuerySet, TextField, Value, When
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from dashboards.forms import UploadForm
from dashboards.queries import lists
from dashboards.queries.filters import Series
from dashboards.queries.paging import by_ids
from dashboards.queries.rows import batches
from dashboards.topics.problems.fix_first import fix_first
from dashboards.versions.sides import VERSION_KEYS
from dashboards.views.answers import change_by, entries, next_step
from dashboards.views.common import (
    confirm,
    editor_view,
    errors_of,
    is_fragment,
    page,
    paged,
    project_view,
    refusals_shown,
    upload_form,
)
from evaluations.core.errors import Refusal
from evaluations.core.report import REPORTED
from evaluations.ingest import staging
from evaluations.ingest.discovery.reports import PASTED_REPORT
from evaluations.models import Label, Project, ReceiptLine, Run, Upload
from evaluations.services import edits

_TOP_PROBLEMS = 3


@editor_view
def upload(request: HttpRequest, project: Project) -> HttpResponseBase:
    context: dict[str, Any] = {}
    if request.method == "POST":
        form = upload_form(request, project, request.POST)
        scripted = request.headers.get("Accept") == "application/json"
        try:
            url = _accept(request, form).get_absolute_url()
            return JsonResponse({"url": url}, status=202) if scripted else redirect(url)
        except Refusal as refusal:
            if scripted:
                return JsonResponse({"error": str(refusal)}, status=400)
            context = {"upload_form": form, "upload_error": str(refusal)}
    rows = paged(request, lists.uploads(project))
    status = 400 if context else 200
    return page(request, project, "uploads/new.html", context | {"rows": rows, "uploads": rows}, status)


def _accept(request: HttpRequest, form: UploadForm) -> Upload:
    if not form.is_valid():
        raise Refusal(errors_of(form))
    parts: list[File[Any]] = list(request.FILES.getlist("file"))
    entries = None
    if manifest := request.FILES.getlist("manifest"):
        entries = list(staging.parse_manifest(manifest[0]))
    if (text := form.cleaned_data["text"]).strip():
        parts.append(ContentFile(text.encode(), PASTED_REPORT))
        entries = entries and [*entries, staging.Entry(PASTED_REPORT, parts[-1].size)]
    if not (entries or parts):
        raise Refusal("Choose files or a folder, or paste a report.")
    data = form.cleaned_data
    given = {name: data[name] for name in ("subject", "case", "at")}
    new = Upload(project=form.target(), user_id=request.user.pk, labels=form.labels(), **given)
    staging.accept(new, parts, entries)
    return new


@project_view
def receipt(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(project.uploads.select_related("job", "user"), pk=pk)
    if is_fragment(request):
        if not upload.is_active and upload.job and upload.job.kind == "evaluate":
            return HttpResponseClientRedirect(upload.result_url())
        if not upload.is_active:
            return HttpResponseClientRefresh()
        return render(request, "uploads/_progress.html", {"upload": upload, "counts": upload.counts()})
    lines = upload.lines_in_order().select_related("run__project", "artifact__project")
    stored = lines.filter(outcome__in=lists.STORED)
    series = _main_series(stored)
    # Problems and notes lead, and page with the rest so that none is out of reach.
    order = lines.annotate(fine=~Q(outcome="problem"), plain=~Q(outcome__in=ReceiptLine.NOTES))
    shown = order.order_by("fine", "plain", "pk").exclude(artifact__runs__isnull=False, outcome__in=lists.STORED)
    cases = stored.filter(run__batch__gt="").order_by()
    firsts = cases.values("run__batch", "outcome").annotate(first=Min("pk"), count=Count("pk"))
    counts = {row["first"]: row["count"] for row in firsts}  # A suite's cases are one line for each outcome.
    if counts:
        shown = shown.filter(~Q(pk__in=cases.values("pk")) | Q(pk__in=firsts.values("first")))
    rows = paged(request, by_ids(shown, lines))
    by_batch = batches.batches_of([line.run for line in rows if line.run], project.runs.all())
    context = {
        "upload": upload,
        "counts": upload.counts(),
        "rows": rows,
        "faults": [line for line in rows if line.outcome == "problem"],
        "questions": [line for line in rows if line.outcome == "question"],
        "notes": [line for line in rows if line.outcome in ("gone", "note")],
        "lines": [
            (line, by_batch[line.run.batch] if line.run and counts.get(line.pk, 0) > 1 else None, counts.get(line.pk))
            for line in rows
            if line.outcome not in ("problem", *ReceiptLine.NOTES)
        ],
        "series": series,
        "can_retry": staging.can_retry(upload),
    }
    if series and not upload.undone_at and not upload.is_active and rows.number == 1:
        context |= _answers(upload, series)
    return page(request, project, "uploads/receipt.html", context)


def _answers(upload: Upload, series: Series) -> dict[str, Any]:
    """Return whether the upload's change helped and, while it is the latest, what to fix first."""
    project = upload.project
    is_latest = not project.uploads.filter(pk__gt=upload.pk, undone_at=None).exists()
    change = change_by(upload, series, is_latest=is_latest)
    context: dict[str, Any] = {"change": change, "lacks_version": _wants_a_commit(upload, series)}
    if is_latest:
        listed = fix_first(project).problems
        context |= entries(project, listed[:_TOP_PROBLEMS]) | {"problem_count": len(listed)}
        context["next_step"] = None if change else next_step(series)
    return context


def _wants_a_commit(upload: Upload, series: Series) -> bool:
    """Return whether its runs have no version, and could be of one: an upload with a case twice may hold two."""
    sent = series.runs.filter(pk__in=upload.revisions.values("run"))
    if series.rubric.grades == "skill" or not sent.exists():
        return False
    repeats = sent.exclude(case_key="").order_by().values("case_key").annotate(runs=Count("pk")).filter(runs__gt=1)
    return not (repeats.exists() or Label.objects.filter(run__in=sent.values("pk"), key__in=VERSION_KEYS).exists())


def _main_series(lines: QuerySet[ReceiptLine]) -> Series | None:
    """Return the series that most of an upload's runs are of. Of equals, the reported one."""
    suite = Case(When(run__batch="", then=Value("")), default="run__subject", output_field=TextField())
    groups = lines.exclude(run=None).order_by().values("run__rubric", "run__judge", suite=suite)
    counted = groups.annotate(runs=Count("pk"), first=Min("run"))
    main = max(counted, key=lambda row: (row["runs"], row["run__judge"] == REPORTED, -row["first"]), default=None)
    return Series.of(Run.objects.get(pk=main["first"])) if main else None


@require_POST
@project_view
def answer(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    question = get_object_or_404(ReceiptLine, upload__project=project, outcome="question", pk=pk)
    same = request.POST.get("same") == "yes"
    with refusals_shown(request):
        edits.answer(question, same=same)
        messages.success(request, "They are one series now." if same else "They are two series now.")
    return redirect(question.upload)


@require_POST
@project_view
def retry(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(project.uploads, pk=pk)
    with refusals_shown(request):
        staging.retry(upload)
    return redirect(upload)


@editor_view
def undo(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(project.uploads.select_related("job"), pk=pk)
    if upload.why_not_undo:
        messages.error(request, upload.why_not_undo)
    elif request.method == "POST":
        edits.undo(upload)
        messages.success(request, "The upload is undone.")
    else:
        runs = upload.counts()["run"]
        effect = (
            f"The runs that it created ({runs['created']:,}) are deleted, with its sessions and skills, "
            "unless a later upload sent them too, or they have been revised or judged since. "
            f"Those that it updated ({runs['updated']:,}) go back to their earlier revision."
        )
        return confirm(request, project, "Undo this upload?", effect, "Undo upload", upload.get_absolute_url())
    return redirect(upload)
