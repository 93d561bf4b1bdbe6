"""Signing in, and the link that makes the first account."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    redirect_authenticated_user=True,
    extra_context={"has_accounts": lambda: User.objects.exists()},
)


def _token() -> str:
    return salted_hmac("evalsite.first-account", "", algorithm="sha256").hexdigest()[:40]


def first_account_path() -> str | None:
    """None once an account exists, which is what makes the link work only once."""
    return None if User.objects.exists() else reverse("first-account", args=[_token()])


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, _token()):
        raise Http404
    if User.objects.exists():
        return redirect("sign-in")
    form: UserCreationForm[User] = UserCreationForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/first_account.html", {"form": form})
    user = form.save(commit=False)
    user.is_superuser = True
    with transaction.atomic():
        if User.objects.exists():
            return redirect("sign-in")
        user.save()
    login(request, user)
    return redirect("home")
