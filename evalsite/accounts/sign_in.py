"""Signing in, and the link that makes the first account."""

import unicodedata
from typing import Any

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from evalsite.accounts.forms import AccountForm
from evaluations.services import migrate

BACKEND = "django.contrib.auth.backends.ModelBackend"


def _is_set_up() -> bool:
    """Accounts that `evalsite token create` made do not count."""
    return User.objects.filter(is_superuser=True).exists()


sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    redirect_authenticated_user=True,
    extra_context={"has_accounts": lambda: User.objects.exclude(password__startswith="!").exists()},
)


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Return what failures are counted by. Every spelling that reaches one account must count as one.

    Two accounts never may, or signing in to one would clear the other's count. So case is kept, as signing in keeps it.
    """
    name = (credentials or request.POST).get("username") or ""
    return unicodedata.normalize("NFKC", name.strip()[:150]).replace("\0", "")[:150]


def _token() -> str:
    return salted_hmac("evalsite.first-account", "", algorithm="sha256").hexdigest()[:40]


def first_account_path() -> str | None:
    """Return the path that makes the first account. None once there is a site administrator, which is what makes the
    link work only once.
    """
    return None if _is_set_up() else reverse("first-account", args=[_token()])


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, _token()):
        raise Http404
    if _is_set_up():
        return redirect("sign-in")
    name = request.POST.get("username", "").replace("\0", "")
    with_token_only = User.objects.filter(username=name, password__startswith="!").first()
    form = AccountForm(request.POST if request.method == "POST" else None, instance=with_token_only)
    if not form.is_valid():
        return render(request, "accounts/first_account.html", {"form": form})
    user = form.save(commit=False)
    user.is_superuser = True
    with transaction.atomic():
        migrate.lock_until_commit("first-account")
        if _is_set_up():
            return redirect("sign-in")
        user.save()
    auth.login(request, user, BACKEND)
    return redirect("home")
