"""Doing a thing twice, or to the wrong one, in Settings."""

import re

import pytest
from django.contrib.auth.models import User

from dashboards.topics import owners
from evalsite.accounts.passwords import reset_path
from evaluations.models import Origin, Project, Role
from evaluations.services import access
from tests.pages.helpers import text

SETTINGS = "/p/default/settings/"


@pytest.mark.parametrize(("page", "form"), [("tokens", {"name": "CI"}), ("members", {"invite": ""})])
def test_sending_a_form_again_makes_no_second_secret(client, project, page, form):
    def filled():
        return form | {"role": 1, "once": re.search(r'name="once" value="(\w+)"', client.get(address).text)[1]}

    address, made = f"{SETTINGS}{page}/", project.tokens if page == "tokens" else project.invitations
    first = filled()
    assert client.post(address, first).context["secret"]
    assert "has already been made" in text(client.post(address, first, follow=True))
    assert made.count() == 1
    assert client.post(address, filled()).context["secret"]


def test_each_removal_says_what_it_did(client, project, member):
    editor = member(Role.EDITOR).user
    access.create_token(project, editor, Role.EDITOR, "Nightly")
    owners.add_rule(project, "agents/*", "Agents owner")
    assert "Their 1 path rule will go too" in client.get("/p/default/people/").text
    posts = {
        "The token “Nightly” is revoked.": (f"{SETTINGS}tokens/", {"revoke": project.tokens.get().pk}),
        "editor is no longer a member": (f"{SETTINGS}members/", {"member": project.members.get().pk, "remove": ""}),
        "with the path rules for agents/*": ("/p/default/people/", {"remove": project.people.get().pk}),
        "editor is now a site administrator.": ("/site/", {"promote": editor.pk}),
    }
    for message, (address, form) in posts.items():
        assert message in text(client.post(address, form, follow=True))


def test_a_token_shows_what_it_may_do_now(client, project, member):
    access.create_token(project, member(Role.ADMIN, "ada").user, Role.ADMIN, "Nightly")
    assert "Nightly admin ada" in text(client.get(f"{SETTINGS}tokens/"))
    project.members.update(role=Role.VIEWER)
    assert "Nightly viewer Made as admin" in text(client.get(f"{SETTINGS}tokens/"))


def test_a_reset_link_names_its_account(client, member):
    user = member(None, "forgetful").user
    assert "The reset link for forgetful works" in text(client.post("/site/", {"reset": user.pk}))
    client.logout()
    assert "For the account forgetful" in text(client.get(reset_path(User.objects.get(pk=user.pk)), follow=True))


def test_webhooks_on_one_host_differ_and_a_test_is_followed(client, project):
    Origin.objects.create(url="https://hooks.invalid:443")
    for path in ("services/T000/B000/aaaaaaaaWXYZ", "short"):
        client.post(f"{SETTINGS}alerts/", {"target": f"https://hooks.invalid/{path}", "kinds": ["shift"]})
    long, short = project.channels.order_by("pk")
    assert "hx-trigger" not in client.get(f"{SETTINGS}alerts/").text.partition("<dialog")[0]
    page = client.post(f"{SETTINGS}alerts/", {"test": long.pk}, follow=True)
    assert f"To hooks.invalid/…WXYZ (webhook {long.pk})" in text(page) and "load delay:1s" in page.text
    assert f"hooks.invalid/… (webhook {short.pk})" in text(page) and "hort" not in text(page)


def test_two_projects_cannot_have_one_name(client, project, ingest):
    other = Project.named("Other")
    assert "already a project with this name" in text(client.post(SETTINGS, {"name": "OTHER"}))
    client.post(SETTINGS, {"name": "Research"})
    assert "already a project with this name" in text(client.post("/projects/new/", {"name": "research"}))
    assert "already a project" in text(client.post(f"/p/{other.slug}/settings/", {"name": "Research"}))
    assert Project.named("Research") == project
    assert client.post(SETTINGS, {"name": "default"}).status_code == 302


def test_namesakes_from_an_earlier_release_are_told_apart(client, project):
    Project.objects.create(slug="second", name="default")
    assert "default (default) default (second)" in text(client.get(SETTINGS))
