from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from dashboards import github
from dashboards.forms import ProjectForm, RepositoryForm
from dashboards.models import Repository
from dashboards.services.actions import model_grouping
from dashboards.views import navigation
from dashboards.views.common import LAST_PROJECT, admin_view, confirm, page, project_view, require
from dashboards.views.data.judging import model_state
from evaluations.core.errors import Refusal
from evaluations.models import Project, Role
from evaluations.models.projects import DEFAULT_SLUG
from evaluations.services import access, edits


def home(request: HttpRequest) -> HttpResponseBase:
    projects = list(access.projects_of(request.user))
    if not projects and not request.user.is_superuser:
        return page(request, None, "projects/none.html", {})
    projects = projects or [Project.named(DEFAULT_SLUG)]
    last = request.COOKIES.get(LAST_PROJECT)
    project = next((project for project in projects if str(project.pk) == last), projects[0])
    return redirect(navigation.Contents(project).url("overview", navigation.kept_choice(request, project)))


def create(request: HttpRequest) -> HttpResponseBase:
    if not request.user.is_superuser:  # To anyone else, a name that is taken would reveal a project.
        raise PermissionDenied("Only a site administrator can create a project.")
    form = ProjectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(Project.named(form.cleaned_data["name"]))
    return page(request, None, "projects/new.html", {"form": form})


@project_view
def demo_progress(request: HttpRequest, project: Project) -> HttpResponseBase:
    job = project.demo_job
    # Any other page may hold something that was typed, so it is left as it is.
    if job is None and urlsplit(request.headers.get("HX-Current-URL", "")).path == project.get_absolute_url():
        return HttpResponseClientRedirect(project.get_absolute_url())
    return render(request, "projects/_demo_progress.html", {"project": project, "job": job})


@project_view
def settings(request: HttpRequest, project: Project) -> HttpResponseBase:
    require(request, Role.ADMIN if request.POST else Role.VIEWER)
    stored = Repository.objects.filter(project=project)
    form = ProjectForm(
        request.POST if "name" in request.POST else None, initial={"name": project.name, "pk": project.pk}
    )
    link = RepositoryForm(request.POST if "url" in request.POST else None, initial={"url": stored.first()})
    if form.is_valid():
        project.name = form.cleaned_data["name"]
        project.save(update_fields=["name"])
    elif link.is_valid():
        github.set_repository(project, link.cleaned_data["url"])
    elif "grouping" in request.POST:
        try:
            model_grouping.set_after_upload(project, "after_upload" in request.POST)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect("settings", project.slug)
    else:
        return page(request, project, "projects/settings.html", {"form": form, "link": link, "model": model_state()})
    messages.success(request, "Saved.")
    return redirect("settings", project.slug)


@admin_view
def delete(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.method != "POST":
        effect = f"Its {project.runs.count():,} runs, its sessions and skills, and their originals go for good."
        back = reverse("settings", args=[project.slug])
        return confirm(request, project, f"Delete {project.name}?", effect, "Delete project", back)
    edits.delete_project(project)
    messages.success(request, f"Deleted {project.name}.")
    return redirect("home")
