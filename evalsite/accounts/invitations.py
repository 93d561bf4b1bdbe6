"""Following an invitation, with an account or without."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.services.actions import invitations
from dashboards.topics import owners
from evalsite.accounts.forms import AccountForm
from evalsite.accounts.sign_in import BACKEND


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.find(token)
    known = request.user if isinstance(request.user, User) else None
    form = None if known else AccountForm(request.POST if request.method == "POST" else None)
    user = known if form is None else form.save(commit=False) if form.is_valid() else None
    if invitation and user and request.method == "POST":
        try:
            if invitations.accept(invitation, user):
                if not known:
                    auth.login(request, user, BACKEND)
                if invitation.person and owners.username_of(invitation.person) != user.username:
                    cause = f"{invitation.person.name} now has another account, so that work did not become yours."
                    messages.warning(request, f"{cause} An admin can unlink it on the People page.")
                return redirect("my-work" if invitation.person else "overview", invitation.project.slug)
            invitation = None
        except IntegrityError:  # Someone took the name in the same moment.
            return redirect(request.path)
    return render(
        request, "accounts/join.html", {"invitation": invitation, "form": form}, status=200 if invitation else 404
    )
