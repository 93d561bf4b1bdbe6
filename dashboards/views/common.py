"""What the pages share: finding the project, paging, and the frame round each page."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import Form
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from dashboards.forms import UploadForm
from evaluations.models import Project

Arguments = ParamSpec("Arguments")
PAGE_SIZE = 50
LAST_PROJECT = "evalsite_project"


def project_view(
    view: Callable[Concatenate[HttpRequest, Project, Arguments], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """The one way from a URL to a project."""

    @wraps(view)
    def wrapper(request: HttpRequest, slug: str, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponseBase:
        return view(request, get_object_or_404(Project, slug=slug), *args, **kwargs)

    return wrapper


def page(
    request: HttpRequest, project: Project | None, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponseBase:
    projects = list(Project.objects.all())
    frame = {"project": project, "projects": projects, "upload_form": UploadForm(projects=projects, current=project)}
    response = render(request, template, frame | context, status=status)
    if project and request.COOKIES.get(LAST_PROJECT) != str(project.pk):
        response.set_cookie(LAST_PROJECT, str(project.pk), max_age=365 * 86400, samesite="Lax", httponly=True)
    return response


def is_fragment(request: HttpRequest) -> bool:
    details = getattr(request, "htmx", None)
    return bool(details and not details.history_restore_request)


def paged(request: HttpRequest, rows: QuerySet[Any] | list[Any], size: int = PAGE_SIZE) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseBase:
    """To the page that the form was on."""
    target = request.POST.get("next", "")
    safe = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if safe else otherwise)


def ids(texts: list[str], *, unique: bool = True) -> list[int]:
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 18]
    return list(dict.fromkeys(numbers)) if unique else numbers


def author(request: HttpRequest) -> str:
    return request.user.get_username()


def errors_of(form: Form) -> str:
    return " ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items())


def confirm(
    request: HttpRequest, project: Project, title: str, effect: str, button: str, back: str
) -> HttpResponseBase:
    """Ask before something that cannot be taken back. The form posts to the same address."""
    return page(request, project, "confirm.html", {"title": title, "effect": effect, "button": button, "back": back})
