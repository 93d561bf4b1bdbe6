"""What only a site administrator may do."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from dashboards.models import Invitation
from dashboards.responses import full_url
from dashboards.views.common import ids, page
from evalsite.accounts.passwords import reset_path
from evaluations.core.errors import Refusal
from evaluations.models import Origin, Token
from evaluations.services import allowed_origins

_CHANGES = {
    "promote": ({"is_superuser": True}, "is now a site administrator"),
    "demote": ({"is_superuser": False}, "is no longer a site administrator"),
    "switch_off": ({"is_active": False}, "is switched off"),
    "switch_on": ({"is_active": True}, "is switched on"),
}


def site(request: HttpRequest) -> HttpResponseBase:
    if not request.user.is_superuser:
        raise Http404
    # Nobody changes their own standing, so one administrator always remains.
    others = User.objects.exclude(pk=request.user.pk)
    resetting = others.filter(pk__in=ids(request.POST.getlist("reset"))).first()
    if request.method == "POST" and resetting is None:
        with transaction.atomic():
            for action, (change, outcome) in _CHANGES.items():
                for user in others.filter(pk__in=ids(request.POST.getlist(action))):
                    others.filter(pk=user.pk).update(**change)
                    messages.success(request, f"{user.username} {outcome}.")
            for user in others.filter(pk__in=ids(request.POST.getlist("switch_off"))):
                _shut_out(user)
        _change_origins(request)
        return redirect("site")
    context = {
        "origins": Origin.objects.all(),
        "fixed": settings.ALLOWED_ORIGINS,
        "accounts": User.objects.prefetch_related("memberships__project").order_by("username"),
        "resetting": resetting,
        "secret": resetting and full_url(request, reset_path(resetting)),
    }
    return page(request, None, "site.html", context)


def _shut_out(user: User) -> None:
    # For good, so that switching the account on again revives nothing that may have been stolen.
    Token.objects.filter(user=user).delete()
    Invitation.objects.filter(sender=user).delete()
    live = Session.objects.filter(expire_date__gt=timezone.now())
    live.filter(pk__in=[one.pk for one in live if one.get_decoded().get(SESSION_KEY) == str(user.pk)]).delete()


def _change_origins(request: HttpRequest) -> None:
    try:
        if "remove" in request.POST:
            Origin.objects.filter(url=allowed_origins.origin_of(request.POST["remove"])).delete()
            messages.success(request, f"{request.POST['remove']} is removed.")
        elif "origin" in request.POST:
            Origin.objects.get_or_create(url=allowed_origins.origin_of(request.POST["origin"]))
    except Refusal as refusal:
        messages.error(request, str(refusal))
