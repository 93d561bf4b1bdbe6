"""Confirming or rejecting likely repeats."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Subquery
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from dashboards.models import Decision, Topic, Wording
from dashboards.schedule import is_refreshing
from dashboards.topics import merging
from dashboards.topics.lists import suggestions
from dashboards.topics.lists.clusters import clusters
from dashboards.topics.lists.spread import NOWHERE, stored_spreads
from dashboards.views.common import author, editor_view, go_back, ids, page, project_view, refusals_shown
from evaluations.core.errors import Refusal, quote
from evaluations.models import Project
from evaluations.text.phrasing import first_few


@editor_view
def triage(request: HttpRequest, project: Project, kind: str) -> HttpResponseBase:
    queue, place = clusters(project, kind), next(iter(ids(request.GET.getlist("skip"))), 0)
    context: dict[str, Any] = {
        "kind": kind,
        "left": len(queue),
        "place": place,
        "last": _last_answer(request, project, kind),
    }
    if place < len(queue):
        seed, candidates = queue[place]
        shown = [seed, *(one.topic for one in candidates)]
        topics, spreads = project.topics.in_bulk(shown), stored_spreads(project, project.topics.filter(pk__in=shown))
        contexts = dict(Wording.objects.filter(topic__in=shown).order_by("-pk").values_list("topic", "context"))
        cards = [{"topic": topics[pk], "spread": spreads.get(pk, NOWHERE), "context": contexts.get(pk)} for pk in shown]
        context |= {"current": cards[0], "candidates": list(zip(cards[1:], candidates, strict=True))}
    context |= {"method": suggestions.stored_method(project, kind), "refreshing": is_refreshing(project)}
    return page(request, project, "work/triage.html", context)


def _last_answer(request: HttpRequest, project: Project, kind: str) -> list[Decision]:
    """Return the decisions that this person's last answer made, newest first."""
    own = Decision.objects.filter(topic__project=project, topic__kind=kind, author=author(request))
    own = own.exclude(action__in=Decision.MOVES).order_by("-pk")
    return list(own.filter(created_at=Subquery(own.values("created_at")[:1])).select_related("topic"))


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
    if not posted("reject") and (same := list(peers.filter(pk__in=posted("merge")))):
        unticked = list(peers.filter(pk__in=posted("offered")).exclude(pk__in=posted("merge")))
        kept = merging.merge_all([topic, *same], who, differ=unticked, done="done" in request.POST)
        messages.success(request, f"Merged into {quote(kept.title, 120)}, which is {kept.state.replace('_', ' ')}.")
        return kept
    if "offered" in request.POST and not posted("reject"):
        raise Refusal(f"Nothing was merged. Tick the {topic.kind}s that are the same, or choose None of these.")
    if others := list(peers.filter(pk__in=posted("reject"))):
        merging.reject(topic, others, who, done="done" in request.POST)
        messages.success(request, "Marked as different. They will not be suggested for each other again.")
        return topic
    if wording := topic.wordings.filter(pk__in=posted("split") + posted("split_exact")).first():
        return merging.split(wording, who, exact="split_exact" in request.POST)
    if decisions := list(Decision.objects.filter(topic__project=topic.project, pk__in=posted("undo")).order_by("-pk")):
        undone = first_few([decision.sentence for decision in reversed(decisions)], 3, 300)
        with transaction.atomic():
            restored = [merging.undo(decision, who) for decision in decisions]
        action = "move" if decisions[-1].action in Decision.MOVES else decisions[-1].action.replace("reject", "answer")
        messages.success(request, f"The {action} is undone: {undone}.")
        return restored[-1]
    raise Refusal(f"Nothing was changed: there is no such {topic.kind}, or someone has already dealt with it.")
