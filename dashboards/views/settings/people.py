from typing import Any

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from dashboards.forms import RuleForm
from dashboards.models import PathRule, Person
from dashboards.services.actions import team
from dashboards.topics import owners
from dashboards.topics.lists.ranking import NEEDS_WORK, topics_of, with_owners
from dashboards.views.common import author, ids, page, project_view, refusals_shown, require
from evaluations.models import Project, Role


@project_view
def people(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = RuleForm(request.POST if "pattern" in request.POST else None)
    if form.is_valid():
        owners.add_rule(project, form.cleaned_data["pattern"], form.cleaned_data["person"])
    elif "unlink" in request.POST:
        _unlink(request, project)
    elif request.method == "POST" and not form.is_bound:
        for rule in PathRule.objects.filter(person__project=project, pk__in=ids(request.POST.getlist("delete"))):
            rule.delete()
            messages.success(request, f"The rule that {rule.pattern} goes to {rule.person.name} is removed.")
        for unused in project.people.filter(pk__in=ids(request.POST.getlist("remove"))):
            with refusals_shown(request):
                patterns = list(PathRule.objects.filter(person=unused).values_list("pattern", flat=True))
                team.remove_person(unused)
                rules = f", with the path rules for {', '.join(patterns)}" if patterns else ""
                messages.success(request, f"{unused.name} is removed{rules}.")
    else:
        rule_count = PathRule.objects.filter(person=OuterRef("pk")).values("person").annotate(n=Count("pk")).values("n")
        everyone = owners.with_workloads(project).annotate(rule_count=Subquery(rule_count))
        context = {"people": everyone, "rules": owners.rules_of(project), "form": form}
        return page(request, project, "work/people.html", context)
    return redirect("people", project.slug)


def _unlink(request: HttpRequest, project: Project) -> None:
    require(request, Role.ADMIN)
    for owner in project.people.filter(pk__in=ids(request.POST.getlist("unlink"))):
        if username := owners.username_of(owner):
            owners.unlink(owner)
            messages.success(request, f"{owner.name} is no longer linked to {username}. The work stays with the name.")


@project_view
def mine(request: HttpRequest, project: Project) -> HttpResponseBase:
    names = list(owners.names_of(project, author(request)))
    return _work(request, project, names, {"is_me": True, "unclaimed": owners.unclaimed(project)})


@project_view
def person(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    owner = get_object_or_404(owners.with_accounts(project), pk=pk)
    if request.method != "POST":
        return _work(request, project, [owner], {"person": owner})
    with refusals_shown(request):
        team.claim_name(owner, request.user.pk)
    return redirect("my-work", project.slug)


def _work(request: HttpRequest, project: Project, names: list[Person], context: dict[str, Any]) -> HttpResponseBase:
    advice, bugs = (topics_of(project, kind).filter(owner__in=names) for kind in ("recommendation", "bug"))
    lists = {
        "Recommendations to do": with_owners(project, advice.filter(NEEDS_WORK))[:],
        "Bugs to fix": with_owners(project, bugs.filter(NEEDS_WORK))[:],
        "Shipped": with_owners(project, advice.filter(status="shipped"))[:50],
    }
    filled = {title: rows for title, rows in lists.items() if rows}
    return page(request, project, "work/person.html", context | {"names": names, "lists": filled})
