"""What a bug's page and a recommendation's page share, and changing either."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards import github, times
from dashboards.analysis.measures import naming
from dashboards.forms import TopicForm
from dashboards.models import Topic
from dashboards.queries.frames import breakdown_names, metric_names
from dashboards.responses import full_url
from dashboards.schedule import is_refreshing
from dashboards.topics import changes, owners
from dashboards.topics.fixes import cautions, sides, verdicts
from dashboards.topics.lists import history, suggestions
from dashboards.topics.problems.membership import Membership
from dashboards.topics.problems.standing import standings
from dashboards.views.common import (
    author,
    go_back,
    ids,
    is_fragment,
    leave,
    page,
    paged,
    project_view,
    refusals_shown,
    refuse,
    role_of,
)
from evaluations.core.errors import Conflict, Refusal, quote
from evaluations.models import Project, Role


def seen_version(request: HttpRequest) -> int:
    return next(iter(ids(request.POST.getlist("seen"))), 0)


@project_view
def detail(request: HttpRequest, project: Project, pk: int, kind: str) -> HttpResponseBase:
    topic = get_object_or_404(project.topics.select_related("owner"), pk=pk, kind=kind)
    if topic.merged_into_id and request.method != "POST":
        return redirect(topic.current())
    form, status = TopicForm(topic, request.POST if request.method == "POST" else None), 200
    for field in form.fields.values():
        field.disabled = role_of(request) < Role.EDITOR
    seen = seen_version(request) if form.is_bound else topic.version
    if form.is_valid():
        try:
            before, topic = topic, changes.change(topic, author(request), seen, **form.changes())
            if text := request.POST.get("text", "").replace("\0", "").strip():
                changes.comment(topic, author(request), text)
            messages.success(request, "Saved.")
            _tell_about_fix(request, before, topic)
            return redirect(topic)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, Conflict):
                seen, status = topic.version, 409  # They have now been told.
    context = {"topic": topic, "form": form, "seen": seen, **_history(request, topic), **_grouping(topic)}
    context |= _watching(topic) if topic.series else {}
    if kind == Topic.Kind.RECOMMENDATION:
        context["issue_url"] = github.new_issue_url(topic, full_url(request, topic.get_absolute_url()))
        context["suggested"] = None if topic.owner else owners.suggest(topic.file, owners.rules_of(project))
    if topic.fixed_at:
        context["plain_count"] = cautions.plain_count(topic, topic.fixed_at)
        context["doubtful"] = sides.doubtful_runs(topic).count() if kind == Topic.Kind.BUG else 0
    return page(request, project, "work/topic.html", context, status)


def _history(request: HttpRequest, topic: Topic) -> dict[str, Any]:
    mentions = history.once_a_run(topic)
    return {
        "spread": history.spread(topic),
        "rows": paged(request, mentions, 10),
        "latest": next(iter(mentions[:1]), None),
        "events": history.events(topic),
        "people": topic.project.people.all(),
    }


def _grouping(topic: Topic) -> dict[str, Any]:
    similar = suggestions.stored_suggestions(topic.project, topic.kind, [topic.pk]).get(topic.pk, [])
    others = topic.project.topics.in_bulk([one.topic for one in similar])
    wordings = list(history.wordings(topic)[:500])
    alike: dict[str, list[Any]] = {}
    for wording in wordings:
        alike.setdefault(wording.mask, []).append(wording)
    membership = Membership(topic.project)
    return {
        "mark": standings(topic.project, membership).marks.get(topic.pk),
        "fellows": len(membership.beside(topic.pk)) - 1 if topic.pk in membership.keys else 0,
        "similar": [(others[one.topic], one) for one in similar if one.topic in others],
        "wordings": [(group, sum(w.times for w in group)) for group in alike.values()] if len(wordings) > 1 else [],
        "refreshing": is_refreshing(topic.project),
        "decisions": history.decisions(topic)[:20],
    }


def _watching(topic: Topic) -> dict[str, Any]:
    criteria = [criterion.key for criterion in topic.project.rubric(topic.series["rubric"]).criteria]
    runs = verdicts.watched_runs(topic)
    context: dict[str, Any] = {"measures": ["overall", *criteria, *metric_names(runs), *breakdown_names(runs)]}
    if topic.watched_since and topic.fixed_at:
        from dashboards.charts.work import before_and_after

        watch = verdicts.watch(topic, topic.fixed_at)
        points = ([(p.run.pk, p.run.name, p.value) for p in side] for side in (watch.before, watch.after))
        context |= {"watch": watch, "alongside": verdicts.shipped_alongside(topic, watch)}
        context |= {"obstacle": cautions.obstacle(topic, watch), "notes": cautions.notes(topic, topic.fixed_at, watch)}
        context["chart"] = before_and_after(topic.measure, *points) if watch.before or watch.after else None
    return context


def _tell_about_fix(request: HttpRequest, before: Topic, topic: Topic) -> None:
    """Say what a change of status did to the date of the fix, and what stands in the way of a verdict."""
    if topic.status == before.status or not topic.fixed_at:
        return
    name = quote(topic.title)
    if topic.fixed_at == before.last_fixed_at:
        kept = f"{name} keeps the date of its last fix, {times.shown(topic.fixed_at)}."
        messages.info(request, f"{kept} If this is a new fix, change the date.")
    if request.path != topic.get_absolute_url():  # Its own page says these itself.
        for warning in cautions.at_shipping(topic):
            messages.warning(request, f"{name}: {warning}")


@require_POST
@project_view
def quick(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    """Set an owner or a status from a list or a board, or confirm a guessed measure."""
    topic, error = get_object_or_404(project.topics, pk=pk), ""
    values = {field: request.POST[field] for field in ("owner", "status") if field in request.POST}
    if topic.measure and request.POST.get("better") in (naming.HIGHER, naming.LOWER):
        values |= {"measure": topic.measure, "better": request.POST["better"]}
        if topic.events.filter(field="measure", version__gt=seen_version(request)).exists():
            values, error = {}, "Not saved: someone has changed the measure since you opened the page."
    try:
        before, topic = topic, changes.change(topic, author(request), seen_version(request), **values)
        if topic.state != before.state:
            messages.success(request, f"{quote(topic.title)} is now {topic.status.replace('_', ' ')}.")
        _tell_about_fix(request, before, topic)
    except Refusal as refusal:
        error = str(refusal)
        topic.refresh_from_db()
    if is_fragment(request) and "status" not in request.POST:
        suggested = None if topic.owner else owners.suggest(topic.file, owners.rules_of(project))
        context = {"project": project, "topic": topic, "error": error, "suggested": suggested, "saved": not error}
        context["typed"] = request.POST.get("owner", "")
        return render(request, "work/_owner.html", context)
    if error:
        messages.error(request, error)
    return go_back(request, topic.get_absolute_url())


@require_POST
@project_view
def bulk(request: HttpRequest, project: Project) -> HttpResponseBase:
    versions = {
        pair[0]: pair[-1] for text in request.POST.getlist("topic") if (pair := ids(text.split(":"), unique=False))
    }
    action, rules, done = request.POST.get("action"), owners.rules_of(project), 0
    back = reverse("recommendations", args=[project.slug])
    name = request.POST.get("new_owner", "").strip()
    if action == "owner" and not name:
        return refuse(request, "Type the owner's name, or choose Unassign.", back)
    asked = {"owner": {"owner": name}, "unassign": {"owner": ""}, "status": {"status": request.POST.get("status", "")}}
    for topic in project.topics.filter(pk__in=versions):
        values = asked.get(action or "", {})
        if action == "suggested" and not topic.owner_id and (person := owners.suggest(topic.file, rules)):
            values = {"owner": person.name}
        with refusals_shown(request):
            changed = changes.change(topic, author(request), versions[topic.pk], **values)
            done += changed.version > topic.version
            _tell_about_fix(request, topic, changed)
    messages.success(request, f"{done:,} item{pluralize(done)} changed.")
    return leave(request, go_back(request, back))
