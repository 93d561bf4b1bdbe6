"""A project's members, invitations and tokens."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.forms.team import InvitationForm, TokenForm
from dashboards.responses import full_url
from dashboards.services.actions import invitations, team
from dashboards.views.common import admin_view, ids, is_repeat, member_view, page, refusals_shown, role_of
from evaluations.core.errors import quote
from evaluations.models import Project, Role, Token
from evaluations.services import access


@admin_view
def members(request: HttpRequest, project: Project) -> HttpResponseBase:
    form, secret = InvitationForm(project, request.POST if "invite" in request.POST else None), ""
    form.initial = {"person": request.GET.get("person")}
    if form.is_valid() and is_repeat(request):
        messages.info(request, "That link has already been made. If you did not copy it, withdraw it and make another.")
        return redirect("members", project.slug)
    if form.is_valid():
        secret = full_url(request, invitations.create(project, cast(User, request.user), **form.cleaned_data))
        form = InvitationForm(project)
    elif request.method == "POST" and not form.is_bound:
        _change_members(request, project)
        return redirect("members", project.slug)
    context = {
        "members": project.members.select_related("user").order_by("user__username"),
        "administrators": User.objects.filter(is_superuser=True, is_active=True).order_by("username"),
        "invitations": invitations.pending(project),
        "roles": list(Role),
        "form": form,
        "secret": secret,
    }
    return page(request, project, "projects/members.html", context)


def _change_members(request: HttpRequest, project: Project) -> None:
    if project.invitations.filter(pk__in=ids(request.POST.getlist("withdraw"))).delete()[0]:
        messages.success(request, "The invitation is withdrawn, and its link no longer works.")
    role = next(iter(ids(request.POST.getlist("role"))), 0)
    for member in project.members.filter(pk__in=ids(request.POST.getlist("member"))):
        with refusals_shown(request):
            if "remove" in request.POST:
                team.set_role(member, None, request.user.pk)
                messages.success(request, f"{member.user} is no longer a member, and their tokens are revoked.")
            elif role in Role.values:
                team.set_role(member, Role(role), request.user.pk)
                messages.success(request, f"{member.user} now has the {Role(role).label.lower()} role.")


@member_view
def tokens(request: HttpRequest, project: Project) -> HttpResponseBase:
    seen = project.tokens.all() if role_of(request) == Role.ADMIN else project.tokens.filter(user=request.user.pk)
    if "revoke" in request.POST:
        for token in seen.filter(pk__in=ids(request.POST.getlist("revoke"))):
            messages.success(request, f"The token {quote(str(token))} is revoked.")
            token.delete()
        return redirect("tokens", project.slug)
    form, secret = TokenForm(role_of(request), request.POST if request.method == "POST" else None), ""
    if form.is_valid() and is_repeat(request):
        messages.info(request, "That token has already been made. If you did not copy it, revoke it and make another.")
        return redirect("tokens", project.slug)
    if form.is_valid():
        secret = access.create_token(project, cast(User, request.user), **form.cleaned_data)
        form = TokenForm(role_of(request))
    context = {"tokens": _with_roles(project, seen), "form": form, "secret": secret}
    context["agents"] = (("claude", "Claude Code"), ("codex", "Codex"))
    return page(request, project, "projects/tokens.html", context | {"address": full_url(request, "/").rstrip("/")})


def _with_roles(project: Project, tokens: QuerySet[Token]) -> list[Token]:
    """Give each token its `role_now`, which is never above its owner's."""
    roles = dict(project.members.values_list("user", "role"))
    listed = list(tokens.select_related("user").order_by("-pk"))
    for token in listed:
        most = min(token.role, Role.ADMIN if token.user.is_superuser else roles.get(token.user_id, 0))
        token.__dict__["role_now"] = Role(most) if most and token.user.is_active else None
    return listed
