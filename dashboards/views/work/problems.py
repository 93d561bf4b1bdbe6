"""Fix first, one problem's page, and adding to the list."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.forms import NewTopicForm
from dashboards.models import Decision, Topic
from dashboards.queries.filters import all_series
from dashboards.queries.frames import breakdown_names, metric_names
from dashboards.services.actions import model_grouping, own_work
from dashboards.topics.by_model.batches import new_topics
from dashboards.topics.fixes import cautions
from dashboards.topics.problems import membership
from dashboards.topics.problems.fix_first import fix_first, problem_of
from dashboards.topics.problems.problem import Group
from dashboards.views.answers import entries
from dashboards.views.common import author, editor_view, go_back, ids, page, paged, project_view, refusals_shown
from dashboards.views.data.judging import model_state
from evaluations.core.errors import Refusal, quote
from evaluations.models import Job, Project

_PAGE_SIZE = 30
_MOST_CHOICES = 200


def grouping(project: Project) -> dict[str, Any]:
    """Return what `work/_problems_foot.html` shows."""
    model, job = model_state().get("name"), model_grouping.latest(project)
    state = model_grouping.state_of(job) if job else {}
    is_busy = state.get("status") in (Job.Status.QUEUED, Job.Status.RUNNING)
    unread = new_topics(project).count()
    return {"grouping": {"model": model, "unread": unread, "is_busy": is_busy, "state": state}}


@project_view
def problem_list(request: HttpRequest, project: Project) -> HttpResponseBase:
    with_folded = request.GET.get("folded") == "yes"
    listing = fix_first(project, with_folded=with_folded)
    problems = [problem for problem in listing.problems if (problem.group == Group.FOLDED) == with_folded]
    rows = paged(request, problems, _PAGE_SIZE)
    context = {"rows": rows, "folded": listing.folded, "with_folded": with_folded, **grouping(project)}
    context["has_runs"] = project.runs.exists()
    return page(request, project, "work/problems.html", context | entries(project, list(rows), rows.start_index()))


@project_view
def problem(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    topic = get_object_or_404(project.topics, pk=pk).current()
    if request.method == "POST":
        with refusals_shown(request):
            topic = _move(request, topic)
        return redirect("problem", project.slug, topic.pk)
    shown = problem_of(topic)
    members = sorted(shown.members, key=lambda member: (not member.needs_work, member != shown.lead, -member.pk))
    rows = paged(request, members)
    moves = Decision.objects.filter(action__in=Decision.MOVES, topic__in=[member.pk for member in rows])
    others = project.topics.filter(merged_into=None).exclude(origin=Topic.Origin.LINT).order_by("-pk")
    context = {
        **entries(project, [shown]),
        "problem": shown,
        "rows": rows,
        "members": [(member, shown.marks.get(member.pk), shown.last_said(member)) for member in rows],
        "decisions": moves.select_related("topic").prefetch_related("others").order_by("-pk")[:20],
        "others": [other for other in others[:_MOST_CHOICES] if other not in shown.members],
    }
    return page(request, project, "work/problem.html", context)


def _move(request: HttpRequest, topic: Topic) -> Topic:
    """Make the move that was posted, and return a topic that is still in this problem."""
    topics = topic.project.topics
    if joining := topics.filter(pk__in=ids(request.POST.getlist("add"))).first():
        membership.move(joining, topic, author(request))
        messages.success(request, f"{quote(joining.title)} is now under this problem.")
        return topic
    if leaving := topics.filter(pk__in=ids(request.POST.getlist("remove"))).first():
        staying = [member for member in problem_of(leaving).members if member != leaving]
        membership.move(leaving, None, author(request))
        messages.success(request, f"{quote(leaving.title)} is now a problem of its own.")
        return staying[0] if staying else leaving
    raise Refusal("Nothing was moved. Choose a bug or a recommendation of this project.")


@editor_view
def add(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = NewTopicForm(request.POST if request.method == "POST" else None, initial={"kind": request.GET.get("kind")})
    if form.is_valid():
        try:
            topic = own_work.add(project, author=author(request), **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"Added as {topic.kind} {topic.pk}.")
            for warning in cautions.before_shipping(topic):
                messages.warning(request, warning)
            return redirect(topic)
    measures = ["overall"]
    for series in all_series(project):
        measures += [criterion.key for criterion in series.rubric.criteria]
        measures += metric_names(series.runs) + breakdown_names(series.runs)
    context = {"form": form, "measures": dict.fromkeys(measures), "people": project.people.all()}
    return page(request, project, "work/add.html", context)


@require_POST
@project_view
def group(request: HttpRequest, project: Project) -> HttpResponseBase:
    with refusals_shown(request):
        model_grouping.start(project)
    return go_back(request, reverse("problems", args=[project.slug]))
