"""The sidebar's sections, the pages of each, and the rubric and judge that their links carry."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.urls import reverse

from dashboards.queries.counts import series_counts
from evaluations.models import Project, Role


@dataclass(frozen=True)
class Page:
    route: str
    title: str
    needs: str = ""  # The property of `Contents` without which the page is not offered.
    role: Role = Role.VIEWER
    details: tuple[str, ...] = ()  # The routes of the pages under it.


# Each section's icon and title, and its pages. It opens on the first that is offered.
SECTIONS = {
    ("overview", "Overview"): [Page("overview", "Overview")],
    ("problems", "Fix first"): [Page("problems", "Fix first", "has_anything", details=("problem", "topic-add"))],
    ("my-work", "Work"): [
        Page("recommendations", "Recommendations", "has_advice", details=("recommendation", "recommendation-triage")),
        Page("bugs", "Bugs", "has_bugs", details=("bug", "bug-triage")),
        Page("my-work", "My work", "has_topics", details=("person",)),
    ],
    ("versions", "Versions"): [
        Page("versions", "Versions", "has_runs"),
        Page("compare", "Compare runs", "has_runs"),
        Page("compare-groups", "Compare groups", "has_runs"),
        Page("cases", "Cases", "has_cases"),
    ],
    ("trends", "Trends"): [Page("trends", "Trends", "has_runs"), Page("shifts", "Shifts", "has_runs")],
    ("runs", "Runs"): [
        Page("runs", "Runs", details=("run", "run-edit", "run-delete", "judge-by-hand")),
        Page("sessions", "Sessions", "has_sessions", details=("session",)),
        Page("audit", "Audit", "has_runs"),
        Page("judges", "Judges", "has_several_judges"),
        Page("evaluate", "Evaluate", details=("output", "analysis", "story")),
        Page("upload", "Uploads", role=Role.EDITOR, details=("receipt", "upload-undo")),
    ],
    ("skills", "Skills"): [Page("skills", "Skills", "has_skills", details=("skill",))],
    ("settings", "Settings"): [
        Page("settings", "Project", details=("project-delete",)),
        Page("rubrics", "Rubrics"),
        Page("people", "People"),
        Page("members", "Members", role=Role.ADMIN),
        Page("tokens", "Tokens"),
        Page("alerts", "Alerts", role=Role.ADMIN),
    ],
}
_OF_ONE_SERIES = ("overview", "versions", "compare", "compare-groups", "trends", "shifts", "bugs")


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    is_current: bool = False
    icon: str = ""


class Contents:
    """Which kinds of data a project has. Each is looked up when it is first asked for."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def series(self) -> list[tuple[str, str]]:
        return list(series_counts(self.project))

    @cached_property
    def has_advice(self) -> bool:
        return self.project.topics.filter(kind="recommendation").exists()

    @cached_property
    def has_bugs(self) -> bool:
        return self.project.topics.filter(kind="bug").exists()

    @property
    def has_topics(self) -> bool:
        return self.has_advice or self.has_bugs

    @property
    def has_runs(self) -> bool:
        return bool(self.series)

    @property
    def has_anything(self) -> bool:
        return self.has_runs or self.has_topics

    @property
    def has_several_judges(self) -> bool:
        rubrics = {rubric for rubric, _ in self.series}
        return len(rubrics) < len(self.series) or any(judge == "manual" for _, judge in self.series)

    @property
    def has_cases(self) -> bool:
        return self.project.runs.exclude(case_key="").exists()

    @property
    def has_sessions(self) -> bool:
        return self.project.artifacts.filter(kind="session").exists()

    @property
    def has_skills(self) -> bool:
        has_reports = any(self.project.rubric(rubric).grades == "skill" for rubric, _ in self.series)
        return has_reports or self.project.artifacts.filter(kind="skill").exists()

    def url(self, route: str, choice: str) -> str:
        """Return a page's address, with the chosen series if the page shows one and the project still has it."""
        asked = QueryDict(choice)
        is_kept = choice and route in _OF_ONE_SERIES and (asked.get("rubric"), asked.get("judge")) in self.series
        return reverse(route, args=[self.project.slug], query=asked if is_kept else None)

    def offers(self, page: Page, role: int) -> bool:
        return role >= page.role and (not page.needs or getattr(self, page.needs))


def _cookie(project: Project) -> str:
    return f"evalsite_series_{project.pk}"


def kept_choice(request: HttpRequest, project: Project) -> str:
    return unquote(request.COOKIES.get(_cookie(project), ""))


def keep_choice(response: HttpResponseBase, project: Project, choice: str) -> None:
    response.set_cookie(_cookie(project), quote(choice), max_age=365 * 86400, samesite="Lax", httponly=True)


def links(request: HttpRequest, project: Project, role: int, choice: str) -> dict[str, Any]:
    """Return the `nav_sections`, and the `section_tabs` of the one that is open. `choice` is a series' query."""
    contents, here = Contents(project), request.resolver_match.url_name if request.resolver_match else ""

    def url(page: Page) -> str:
        return contents.url(page.route, choice)

    sections, tabs = [], []
    for (icon, title), pages in SECTIONS.items():
        is_open = any(here == page.route or here in page.details for page in pages)
        offered = (page for page in pages if here in (page.route, *page.details) or contents.offers(page, role))
        if any(here == page.route for page in pages):
            tabs = [Link(page.title, url(page), page.route == here) for page in offered]
            sections.append(Link(title, tabs[0].url, True, icon))
        elif first := next(offered, None):
            sections.append(Link(title, url(first), is_open, icon))
    return {"nav_sections": sections, "section_tabs": tabs if len(tabs) > 1 else []}


def every_page(project: Project, role: int, choice: str = "") -> list[Link]:
    contents = Contents(project)
    offered = [page for pages in SECTIONS.values() for page in pages if contents.offers(page, role)]
    return [Link(page.title, contents.url(page.route, choice)) for page in offered]
