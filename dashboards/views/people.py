from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from dashboards import listing
from dashboards.forms import RuleForm
from dashboards.models import PathRule, Person
from dashboards.views.common import author, ids, page, project_view
from dashboards.work import invitations, owners
from dashboards.work.ranking import NEEDS_WORK, topics_of, with_owners
from evaluations.models import Project


@project_view
def people(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = RuleForm(request.POST if "pattern" in request.POST else None)
    if form.is_valid():
        owners.add_rule(project, form.cleaned_data["pattern"], form.cleaned_data["person"])
    elif request.method == "POST" and not form.is_bound:
        PathRule.objects.filter(person__project=project, pk__in=ids(request.POST.getlist("delete"))).delete()
        # Only someone who owns nothing can be removed, which is how a mistyped name is tidied away.
        project.people.filter(pk__in=ids(request.POST.getlist("remove")), topics=None).delete()
    else:
        context = {"people": listing.people(project), "rules": owners.rules_of(project), "form": form}
        return page(request, project, "work/people.html", context)
    return redirect("people", project.slug)


@project_view
def mine(request: HttpRequest, project: Project) -> HttpResponseBase:
    return _work(request, project, owners.person_for(project, request.user.pk, author(request)), is_me=True)


@project_view
def person(request: HttpRequest, project: Project, pk: int) -> HttpResponseBase:
    found = get_object_or_404(project.people, pk=pk)
    if request.method != "POST":
        return _work(request, project, found, is_me=found.user_id == request.user.pk)
    if not invitations.claim(found, request.user.pk):
        messages.error(request, f"{found.name} already has an account.")
    return redirect("my-work", project.slug)


def _work(request: HttpRequest, project: Project, person: Person | None, *, is_me: bool) -> HttpResponseBase:
    advice, bugs = (topics_of(project, kind).filter(owner=person or 0) for kind in ("recommendation", "bug"))
    lists = {
        "Recommendations to do": with_owners(project, advice.filter(NEEDS_WORK))[:],
        "Bugs to fix": with_owners(project, bugs.filter(NEEDS_WORK))[:],
        "Shipped": with_owners(project, advice.filter(status="shipped"))[:50],
    }
    context = {
        "person": person,
        "is_me": is_me,
        "lists": {k: v for k, v in lists.items() if v},
        "people": project.people.all(),
    }
    return page(request, project, "work/person.html", context)
