"""Confirming or rejecting likely repeats."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from dashboards.models import Decision, Topic, Wording
from dashboards.schedule import is_refreshing
from dashboards.topics import merging
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.ranking import topics_of
from dashboards.topics.lists.spread import NOWHERE, stored_spreads
from dashboards.views.common import author, editor_view, go_back, ids, page, project_view, refusals_shown
from evaluations.core.errors import Refusal, quote
from evaluations.models import Project


@editor_view
def triage(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    similar = suggestions.stored_suggestions(project, kind)
    waiting = set(topics_of(project, kind).filter(triaged=False).values_list("pk", flat=True))
    # Likeliest first, and of a pair the newer one, since it is the one to file.
    queue = sorted((pk for pk in waiting if similar.get(pk)), key=lambda pk: (-round(similar[pk][0].score, 5), -pk))
    place = next(iter(ids(request.GET.getlist("skip"))), 0)
    decisions = Decision.objects.filter(topic__project=project, topic__kind=kind, author=author(request))
    context = {"kind": kind, "left": len(queue), "place": place, "last": decisions.order_by("pk").last()}
    if place < len(queue):
        shown = [queue[place], *(one.topic for one in similar[queue[place]])]
        topics, spreads = project.topics.in_bulk(shown), stored_spreads(project, project.topics.filter(pk__in=shown))
        contexts = dict(Wording.objects.filter(topic__in=shown).order_by("-pk").values_list("topic", "context"))
        cards = [{"topic": topics[pk], "spread": spreads.get(pk, NOWHERE), "context": contexts.get(pk)} for pk in shown]
        context |= {"current": cards[0], "candidates": list(zip(cards[1:], similar[queue[place]], strict=True))}
    context |= {"method": suggestions.stored_method(project, kind), "refreshing": is_refreshing(project)}
    return page(request, project, "work/triage.html", context)


@require_POST
@project_view
def decide(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    topic = get_object_or_404(project.topics, pk=pk)
    with refusals_shown(request):
        topic = _decide(request, topic)
    return go_back(request, topic.current().get_absolute_url())


def _decide(request: HttpRequest, topic: Topic) -> Topic:
    def posted(name: str) -> list[int]:
        return ids([part for value in request.POST.getlist(name) for part in value.split(",")])

    who, peers = author(request), topic.project.topics.filter(kind=topic.kind).exclude(pk=topic.pk)
    if other := peers.filter(pk__in=posted("merge")).first():
        kept = merging.merge(topic, other, who)
        messages.success(request, f"Merged into {quote(kept.title, 120)}, which is {kept.state.replace('_', ' ')}.")
        return kept
    if others := list(peers.filter(pk__in=posted("reject"))):
        merging.reject(topic, others, who, done="done" in request.POST)
        messages.success(request, "Marked as different. They will not be suggested for each other again.")
        return topic
    if wording := topic.wordings.filter(pk__in=posted("split") + posted("split_exact")).first():
        return merging.split(wording, who, exact="split_exact" in request.POST)
    if decision := Decision.objects.filter(topic__project=topic.project, pk__in=posted("undo")).first():
        restored = merging.undo(decision, who)
        messages.success(request, f"The {decision.action} is undone.")
        return restored
    raise Refusal(f"Nothing was changed: there is no such {topic.kind}, or someone has already dealt with it.")
