"""What the pages share: finding the project, paging, and the frame round each page."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.cache import patch_cache_control
from django.utils.html import escape
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect, reswap, retarget

from dashboards.forms import UploadForm
from dashboards.views import navigation
from evaluations.core.errors import Refusal
from evaluations.models import Project, Role
from evaluations.services import access
from evaluations.transactions import one_moment

Arguments = ParamSpec("Arguments")
View = Callable[Concatenate[HttpRequest, Project, Arguments], HttpResponseBase]
PAGE_SIZE = 50
_FORMS_REMEMBERED = 50
LAST_PROJECT = "evalsite_project"


def _needing(to_read: Role, to_change: Role) -> Callable[[View[Arguments]], Callable[..., HttpResponseBase]]:
    # The one way from a URL to a project. To an outsider it does not exist.

    def decorate(view: View[Arguments]) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def wrapper(request: HttpRequest, slug: str, *args: Any, **kwargs: Any) -> HttpResponseBase:
            project = Project.objects.filter(slug=slug).first() if "\0" not in slug else None
            if project is None or (role := access.role_in(project, request.user)) is None:
                raise Http404
            request.__dict__["role"] = role
            is_reading = request.method in ("GET", "HEAD")
            require(request, to_read if is_reading else to_change)
            with one_moment() if is_reading else nullcontext():
                return view(request, project, *args, **kwargs)

        return wrapper

    return decorate


def project_view(view: View[Arguments]) -> Callable[..., HttpResponseBase]:
    return _needing(Role.VIEWER, Role.EDITOR)(view)


def member_view(view: View[Arguments]) -> Callable[..., HttpResponseBase]:
    """Even a viewer may post to it, so it must `require` more where it needs more."""
    return _needing(Role.VIEWER, Role.VIEWER)(view)


def editor_view(view: View[Arguments]) -> Callable[..., HttpResponseBase]:
    return _needing(Role.EDITOR, Role.EDITOR)(view)


def admin_view(view: View[Arguments]) -> Callable[..., HttpResponseBase]:
    return _needing(Role.ADMIN, Role.ADMIN)(view)


def role_of(request: HttpRequest) -> int:
    return int(getattr(request, "role", 0))


def require(request: HttpRequest, role: Role) -> None:
    if role_of(request) < role:
        raise PermissionDenied(f"That takes the {role.label.lower()} role in this project.")


def permissions(request: HttpRequest) -> dict[str, bool]:
    """Return what the user may do. For templates, to leave out controls that would be refused."""
    return {"can_edit": role_of(request) >= Role.EDITOR, "can_administer": role_of(request) >= Role.ADMIN}


def upload_form(request: HttpRequest, project: Project | None, data: Any = None) -> UploadForm:
    projects = list(access.projects_of(request.user, Role.EDITOR))
    return UploadForm(data, projects=projects, current=project, may_create=request.user.is_superuser)


def page(
    request: HttpRequest, project: Project | None, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponseBase:
    projects = list(access.projects_of(request.user))
    frame = {"project": project, "projects": projects, "upload_form": upload_form(request, project)}
    kept = navigation.kept_choice(request, project) if project else ""
    choice = context.get("series_choice", kept)
    if project:
        frame |= navigation.links(request, project, role_of(request), choice)
    response = render(request, template, frame | context, status=status)
    if project and choice != kept:
        navigation.keep_choice(response, project, choice)
    if project and request.COOKIES.get(LAST_PROJECT) != str(project.pk):
        response.set_cookie(LAST_PROJECT, str(project.pk), max_age=365 * 86400, samesite="Lax", httponly=True)
    if context.get("secret"):
        patch_cache_control(response, no_store=True)
    return response


def is_fragment(request: HttpRequest) -> bool:
    details = getattr(request, "htmx", None)
    return bool(details and not details.history_restore_request)


def paged(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Turn a refusal in the block into a message on the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseBase:
    """Redirect to the page that the form was on."""
    target = request.POST.get("next", "")
    safe = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return redirect(target if safe else otherwise)


def refuse(request: HttpRequest, text: str, otherwise: str) -> HttpResponseBase:
    """Say why a list's form was refused. With htmx that is in its toolbar, so that its ticks and its text stay."""
    if not is_fragment(request):
        messages.error(request, text)
        return go_back(request, otherwise)
    return reswap(retarget(HttpResponse(escape(text)), ".toolbar .refusal"), "innerHTML")


def leave(request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
    """Return a redirect that loads a whole page, even if htmx sent the form."""
    return HttpResponseClientRedirect(response["Location"]) if is_fragment(request) else response


def is_repeat(request: HttpRequest) -> bool:
    """Return whether this very form has been sent before, as a reload does. Its page gives it a `once` field."""
    once, sent = request.POST.get("once", "")[:40], request.session.get("sent_forms", [])
    if once and once not in sent:
        request.session["sent_forms"] = [*sent[-_FORMS_REMEMBERED:], once]
    return once in sent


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
