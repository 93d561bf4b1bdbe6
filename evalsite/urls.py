from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path

from dashboards.api import reference
from dashboards.api.common.errors import unknown_route
from dashboards.api.root import api
from dashboards.mcp.root import server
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
    path("api/v1/", unknown_route),  # Or django-ninja's own view of it would ask for a CSRF token.
    path("api/v1/openapi.json", reference.document, name="openapi"),
    path("api/v1/docs", reference.page, name="api-docs"),
    path("api/v1/", api.urls),
    re_path("^api/", unknown_route),
    path("mcp", server, name="mcp"),
    path("mcp/", server, name="mcp"),
    path("", include("evalsite.accounts.urls")),
    path("", include("dashboards.urls")),
]
