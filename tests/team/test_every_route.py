"""Walks the whole URL table, so that a new route is checked without anyone remembering to."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from dashboards.models import Person, Topic
from dashboards.topics import changes
from evaluations.models import Artifact, Original, Project, Role, Run, Snapshot, Upload
from evaluations.services import access
from tests import samples
from tests.loop.helpers import runs

WORD = "zanzibar"  # In every name and text of the project that outsiders must not learn of.
OPEN = {
    *("/mcp", "/mcp/"),  # These ask for a token.
    *("/healthz", "/sign-in/", "/reset/"),
    *("/welcome/<str:token>/", "/join/<str:token>/", "/reset/<str:uidb64>/<str:token>/"),
}
FRAGMENT = {"HX-Request": "true"}


def routes(patterns=None, prefix="/"):
    for entry in patterns or get_resolver().url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


PAGES = [route for route in routes() if not route.startswith(("/api/", "/^api/")) and route != "/sign-out/"]


def path_of(route, slug, pk):
    return re.sub(r"<.*?>", str(pk), route.replace("<str:slug>", slug).replace("<slug:kind>", "json"))


@pytest.fixture
def ids(project, ingest, cli, tmp_path):
    """Fills the default project, and gives ids among which every kind of thing in it has one."""
    Project.objects.filter(pk=project.pk).update(name=WORD)
    samples.session(tmp_path / "in" / WORD)
    bugs = [{"description": f"{WORD} broke"}, {"description": f"{WORD} is broken"}]
    files = runs([8] * 8 + [4] * 8, bugs=bugs, recommendations=[{"title": f"Mend {WORD}"}])
    samples.write(tmp_path / "in", {**files, f"skills/{WORD}/SKILL.md": samples.skill_md(WORD)})
    ingest(tmp_path / "in", "--label", f"model={WORD}", "--subject", WORD)
    cli("evaluate", "output", samples.write(tmp_path, {f"{WORD}.csv": "A,B\n1,2\n"}) / f"{WORD}.csv", "--save")
    changes.change(Topic.objects.filter(kind="bug")[0], WORD, owner=WORD)
    firsts = [model.objects.earliest("pk").pk for model in (Run, Snapshot, Upload, Original, Person)]
    return sorted(
        {*firsts, *Topic.objects.values_list("pk", flat=True), *Artifact.objects.values_list("pk", flat=True)}
    )


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def writes(queries):
    changing = (query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE")))
    return [sql for sql in changing if "django_session" not in sql]


def form_for(ids):
    """Every field that any page reads an id from."""
    names = ("run", "topic", "merge", "delete", "remove", "revoke", "undo", "review", "member", "test", "retry")
    return {**dict.fromkeys(names, ids), "action": "exclude", "status": "ignored", "owner": "x", "project": "default"}


def test_only_the_listed_routes_are_open_without_sign_in(project):
    def is_open(route):
        answers = (Client().get(path_of(route, "default", 1)), Client().post(path_of(route, "default", 1)))
        return not all(answer.headers.get("Location", "").startswith("/sign-in/") for answer in answers)

    assert set(filter(is_open, PAGES)) == OPEN


def test_to_an_outsider_the_project_answers_as_one_that_does_not_exist(ids, member):
    outsider = member(None)
    for route in (route for route in PAGES if "<str:slug>" in route):
        for pk in ids if "<int" in route else [0]:
            for ask in (outsider.get, outsider.post):
                real, absent = (ask(path_of(route, slug, pk), headers=FRAGMENT) for slug in ("default", "absent"))
                assert (real.status_code, body(real)) == (absent.status_code, body(absent)), route
                assert real.status_code in (404, 405), route


def test_an_admin_of_another_project_cannot_reach_it_through_their_own(ids, member):
    outsider = member(None)
    access.admit(Project.named("own"), outsider.user, Role.ADMIN)
    outsider.cookies["evalsite_project"] = str(Project.objects.get(slug="default").pk)
    query = {"run": ids, "q": WORD[:4], "start": ids, "upload": Upload.objects.earliest("pk").pk}
    with CaptureQueriesContext(connection) as queries:
        for route in (route for route in PAGES if route != "/p/<str:slug>/delete/"):
            for path in {path_of(route, "own", pk) for pk in ids}:
                answers = [outsider.get(path, query, headers=headers, follow=True) for headers in ({}, FRAGMENT)]
                for answer in (*answers, outsider.post(path, form_for(ids), follow=True)):
                    assert answer.status_code < 500, path
                    assert WORD.encode() not in body(answer).lower(), path
                    assert b"/p/default/" not in body(answer), path
        assert len(queries) > 0
    assert not Run.objects.filter(excluded=True).exists()
    assert (Run.objects.count(), Topic.objects.filter(status="ignored").count()) == (20, 0)


def test_a_viewer_changes_nothing_and_is_offered_nothing_that_would_be_refused(ids, member):
    viewer, seen, links = member(Role.VIEWER), set(), set()
    for route in PAGES:
        for path in {path_of(route, "default", pk) for pk in ids}:
            with CaptureQueriesContext(connection) as queries:
                viewer.post(path, form_for(ids))
            assert route.endswith(("/tokens/", "/sign-in/")) or writes(queries) == [], path
            if (page := viewer.get(path)).status_code == 200 and route.startswith("/p/") and not page.streaming:
                seen.add(route)
                links |= set(re.findall(r'href="(/p/[^"#?]*)', page.text))
                assert route.endswith("/tokens/") or changing_controls(page.text) == [], path
    assert len(seen) > 20
    assert {link for link in links if viewer.get(link).status_code == 403} == set()


def changing_controls(page):
    forms = re.findall(r'<form[^>]*method="post".*?</form>', page, re.S)
    buttons = [button for form in forms for button in re.findall(r"<button[^>]*>", form)]
    return [b for b in buttons if "Sign out" not in b and 'value="compare"' not in b] + re.findall("hx-post", page)


def test_an_editor_cannot_administer(project, member):
    editor = member(Role.EDITOR)
    for path in ("settings/members/", "settings/alerts/", "delete/"):
        assert [ask(f"/p/default/{path}").status_code for ask in (editor.get, editor.post)] == [403, 403]
    assert editor.post("/p/default/settings/", {"name": "Mine"}).status_code == 403
    assert editor.post("/projects/new/", {"name": "Mine"}).status_code == 403
