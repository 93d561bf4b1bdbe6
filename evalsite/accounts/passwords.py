"""One's own account, and resetting a password."""

from typing import Any, cast

from axes.utils import reset as forget_failures
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from dashboards.views.common import page
from evalsite.accounts.forms import EmailForm, PasswordForm
from evalsite.accounts.sign_in import BACKEND, attempted_name
from evaluations.services.access import digest_of

_SECONDS_BETWEEN_MAILS = 300


def account(request: HttpRequest) -> HttpResponseBase:
    user = cast(User, request.user)
    email = EmailForm(request, request.POST if "email" in request.POST else None)
    password = PasswordForm(request, user, request.POST if "old_password" in request.POST else None)
    if email.is_valid():
        email.save()
        messages.success(request, "Saved.")
    elif password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
    else:
        return page(request, None, "accounts/account.html", {"email": email, "password": password})
    return redirect("account")


def reset_path(user: User) -> str:
    return reverse(
        "reset", args=[urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    )


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    # The link is built from the configured address, never from the request's host, which a sender chooses.
    by_email = settings.SENDS_EMAIL and settings.PUBLIC_URL
    form = PasswordResetForm(request.POST if request.method == "POST" else None) if by_email else None
    asked = form is not None and form.is_valid()
    if (
        form
        and asked
        and cache.add(f"reset:{digest_of(form.cleaned_data['email'].lower())}", 1, _SECONDS_BETWEEN_MAILS)
    ):
        scheme, _, domain = settings.PUBLIC_URL.partition("://")
        form.save(domain, "accounts/reset_subject.txt", "accounts/reset_mail.txt", use_https=scheme == "https")
    return render(request, "accounts/forgotten.html", {"form": form, "asked": asked})


class Reset(PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("home")
    post_reset_login = True
    post_reset_login_backend = BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        forget_failures(username=attempted_name(self.request, {"username": form.user.username}))
        return super().form_valid(form)
