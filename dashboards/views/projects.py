from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from dashboards.forms import ProjectForm
from dashboards.views.common import LAST_PROJECT, confirm, page, project_view
from evaluations import edits
from evaluations.models import Project
from evaluations.models.projects import DEFAULT_SLUG


def home(request: HttpRequest) -> HttpResponseBase:
    projects = list(Project.objects.all()) or [Project.named(DEFAULT_SLUG)]
    last = request.COOKIES.get(LAST_PROJECT)
    return redirect(next((project for project in projects if str(project.pk) == last), projects[0]))


def create(request: HttpRequest) -> HttpResponseBase:
    form = ProjectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(Project.named(form.cleaned_data["name"]))
    return page(request, None, "projects/new.html", {"form": form})


@project_view
def settings(request: HttpRequest, project: Project) -> HttpResponseBase:
    form = ProjectForm(request.POST if request.method == "POST" else None, initial={"name": project.name})
    if form.is_valid():
        project.name = form.cleaned_data["name"]
        project.save()
        messages.success(request, "Renamed.")
        return redirect("settings", project.slug)
    return page(request, project, "projects/settings.html", {"form": form})


@project_view
def delete(request: HttpRequest, project: Project) -> HttpResponseBase:
    if request.method != "POST":
        effect = f"Its {project.runs.count():,} runs, its sessions and skills, and their originals go for good."
        back = reverse("settings", args=[project.slug])
        return confirm(request, project, f"Delete {project.name}?", effect, "Delete project", back)
    edits.delete_project(project)
    messages.success(request, f"Deleted {project.name}.")
    return redirect("home")
