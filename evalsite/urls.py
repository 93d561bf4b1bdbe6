from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from evalsite import accounts
from evaluations.models import Project


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("welcome/<str:token>/", accounts.first_account, name="first-account"),
    path("", include("dashboards.urls")),
]
