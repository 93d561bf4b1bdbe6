"""What only a site administrator may set."""

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from dashboards.views.common import page
from evaluations import origins
from evaluations.errors import Refusal
from evaluations.models import Origin


def site(request: HttpRequest) -> HttpResponseBase:
    if not request.user.is_superuser:
        raise Http404
    if request.method != "POST":
        return page(request, None, "site.html", {"origins": Origin.objects.all(), "fixed": settings.ALLOWED_ORIGINS})
    try:
        if "remove" in request.POST:
            Origin.objects.filter(url=origins.origin_of(request.POST["remove"])).delete()
        else:
            Origin.objects.get_or_create(url=origins.origin_of(request.POST.get("origin", "")))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("site")
