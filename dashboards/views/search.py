"""The one search box, and the options of label pickers."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from dashboards.models import Topic, Wording
from dashboards.queries import lists
from dashboards.queries.filters import RunFilter
from dashboards.queries.finding.labels import label_choices
from dashboards.queries.finding.matching import in_any, words_in
from dashboards.queries.paging import in_order
from dashboards.queries.rows import graded
from dashboards.topics.lists.ranking import NEEDS_WORK, topics_of
from dashboards.views import navigation
from dashboards.views.common import is_fragment, page, project_view, role_of
from evaluations.models import Project

_IN_THE_BOX, _ON_THE_PAGE = 5, 50


@project_view
def search(request: HttpRequest, project: Project) -> HttpResponseBase:
    text = " ".join(words_in(request.GET.get("q", "")))
    most = _IN_THE_BOX if is_fragment(request) else _ON_THE_PAGE
    # One more than is shown tells whether there are more, without counting them.
    found = _find(project, text, most + 1) if text else {}
    context: dict[str, Any] = {"project": project, "text": text, "most": most, "is_box": is_fragment(request)}
    context["found"] = {kind: items[:most] for kind, items in found.items() if items}
    context["has_more"] = [kind for kind, items in found.items() if len(items) > most]
    pages = navigation.every_page(project, role_of(request), navigation.kept_choice(request, project))
    context["pages"] = [link for link in pages if text and link.title.casefold().startswith(text.casefold())]
    if is_fragment(request):
        return render(request, "search/_results.html", context)
    return page(request, project, "search/page.html", context)


def _find(project: Project, text: str, most: int) -> dict[str, list[Any]]:
    runs = RunFilter({"q": text}).apply(project.runs.all())
    newest = graded.leads(runs).order_by("-occurred_at", "-pk").values_list("pk", flat=True)[:most]
    shown = in_order(project.runs.prefetch_related("labels"), list(newest))
    cases = lists.cases(project)
    for word in text.split():
        cases = cases.filter(in_any(word, "case"))
    return {
        "problems": _problems(project, text, most),
        "cases": list(cases[:most]),
        "runs": graded.with_fellows(shown, project.runs.all()),
        "skills": list(lists.searched(project, "skill", text).order_by("is_gone", "key")[:most]),
        "sessions": list(lists.searched(project, "session", text).filter(runs=None).order_by("-pk")[:most]),
    }


def _problems(project: Project, text: str, most: int) -> list[Topic]:
    """Return the bugs and recommendations that any report has worded so, those still to do first."""
    topics = topics_of(project, Topic.Kind.BUG) | topics_of(project, Topic.Kind.RECOMMENDATION)
    for word in text.split():
        worded = Wording.objects.filter(in_any(word, "text"), project=project).values("topic")
        topics = topics.filter(in_any(word, "title", "file", "measure") | Q(pk__in=worded))
    return list(topics.alias(is_to_do=NEEDS_WORK).order_by("-is_to_do", "priority", "-pk")[:most])


@project_view
def labels(request: HttpRequest, project: Project) -> HttpResponseBase:
    runs = RunFilter(request.GET).apply(project.runs.all())
    return render(request, "search/_labels.html", {"options": label_choices(runs, request.GET.get("find", ""))})
