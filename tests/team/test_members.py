import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from dashboards.models import Invitation, Topic
from dashboards.topics import changes, owners
from evaluations.models import Member, Project, Role, Token
from evaluations.services import access
from tests.loop.helpers import with_bugs
from tests.pages.helpers import text

MEMBERS, TOKENS = "/p/default/settings/members/", "/p/default/settings/tokens/"
ACCOUNT = {"username": "new", "password1": "a long phrase", "password2": "a long phrase"}


def secret(response):
    assert "no-store" in response.headers["Cache-Control"]
    return re.search(r'id="secret">(.*?)<', response.text)[1]


def invite(client, role=Role.EDITOR, **more):
    return secret(client.post(MEMBERS, {"invite": "", "role": role.value, **more}))


def test_an_invitation_makes_one_account_once(client):
    link, newcomer = invite(client), Client()
    assert "invites you as editor" in text(newcomer.get(link))
    assert "Overview" in text(newcomer.post(link, ACCOUNT, follow=True))
    assert Client().post(link, {**ACCOUNT, "username": "another"}).status_code == 404
    assert list(Member.objects.values_list("user__username", "role")) == [("new", Role.EDITOR)]


def test_an_owner_claims_their_work(client, ingest):
    ingest(with_bugs(0, "The index is stale"))
    person = changes.change(Topic.objects.get(), "admin", owner="Search team").owner
    assert "The index is stale" in text(Client().post(invite(client, person=person.pk), ACCOUNT, follow=True))


def test_someone_with_an_account_joins_only_by_pressing_and_keeps_a_higher_role(client, member, project):
    outsider, admin = member(None), member(Role.ADMIN, "boss")
    link = invite(client, Role.VIEWER)
    outsider.get(link)
    assert access.role_in(project, outsider.user) is None
    outsider.post(link)
    admin.post(invite(client, Role.VIEWER))
    assert [access.role_in(project, each.user) for each in (outsider, admin)] == [Role.VIEWER, Role.ADMIN]


@pytest.mark.parametrize("how", ["expired", "withdrawn", "sender removed", "sender removed and back"])
def test_a_dead_link_tells_nothing(member, project, how):
    admin = member(Role.ADMIN)
    link = invite(admin)
    if how == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif how == "withdrawn":
        admin.post(MEMBERS, {"withdraw": Invitation.objects.get().pk})
    else:
        access.remove(project, admin.user.pk)
    if how.endswith("back"):
        access.admit(project, admin.user, Role.ADMIN)
    answer = Client().post(link, ACCOUNT)
    assert (answer.status_code, project.name in answer.text, User.objects.count()) == (404, False, 1)


def test_an_admin_changes_others_but_not_themselves(member, project):
    admin, editor = member(Role.ADMIN), member(Role.EDITOR)
    for each in Member.objects.all():
        admin.post(MEMBERS, {"member": each.pk, "role": Role.VIEWER.value})
    assert [access.role_in(project, each.user) for each in (admin, editor)] == [Role.ADMIN, Role.VIEWER]


def test_a_token_is_stored_hashed_and_follows_its_owner(client, member, project):
    editor = member(Role.EDITOR)
    token = secret(editor.post(TOKENS, {"name": "CI", "role": Role.EDITOR.value}))
    assert token not in str(Token.objects.values().get()) + editor.get(TOKENS).text
    assert access.authenticate(token)[1] == Role.EDITOR
    client.post(MEMBERS, {"member": Member.objects.get().pk, "role": Role.VIEWER.value})
    assert access.authenticate(token)[1] == Role.VIEWER
    client.post(MEMBERS, {"member": Member.objects.get().pk, "remove": ""})
    access.admit(project, editor.user, Role.EDITOR)
    assert access.authenticate(token) is None


def test_nobody_makes_a_higher_token_or_revokes_anothers(member, project):
    viewer, editor = member(Role.VIEWER), member(Role.EDITOR)
    viewer.post(TOKENS, {"name": "Mine", "role": Role.ADMIN.value})
    token = access.create_token(project, editor.user, Role.EDITOR)
    viewer.post(TOKENS, {"revoke": Token.objects.get().pk})
    assert access.authenticate(token)
    editor.post(TOKENS, {"revoke": Token.objects.get().pk})
    assert access.authenticate(token) is None


def test_the_command_prints_only_the_token(cli, db):
    out = cli("token", "create", "ci", "--project", "Kelp beds", "--role", "editor").out
    token, role = access.authenticate(out.removesuffix("\n"))
    assert (token.project, role, token.user.has_usable_password()) == (Project.objects.get(slug="kelp-beds"), 2, False)
    assert cli("token", "revoke", token.pk, "--project", "kelp-beds", "--json").json == []
    assert cli("token", "revoke", token.pk, "--project", "kelp-beds").status == 2
    assert cli("token", "create", "no spaces").status == 2


def test_an_owners_name_links_only_to_a_member(member, project):
    outsider, editor = member(None), member(Role.EDITOR)
    assert [owners.person_named(project, each.user.username).user for each in (outsider, editor)] == [None, editor.user]


def test_someone_in_no_project_is_told_what_to_do(member):
    assert "invitation link" in text(member(None).get("/"))


@pytest.mark.parametrize(("taken", "asked"), [("new", "NEW"), ("Änne", "änne"), ("boss", "boß")])
def test_a_newcomer_cannot_take_a_name_that_differs_only_in_case(client, member, taken, asked):
    member(None, taken)
    assert "That name is taken" in text(Client().post(invite(client), {**ACCOUNT, "username": asked}))


def test_the_command_warns_when_it_lets_a_person_in(cli, member):
    member(None, "ci", password="a long phrase")
    assert ["can sign in" in cli("token", "create", name).err for name in ("ci", "ci", "robot")] == [True, False, False]


def test_a_demoted_senders_links_are_not_listed(client, member):
    invite(member(Role.ADMIN, "boss"))
    assert "from boss" in text(client.get(MEMBERS))
    Member.objects.update(role=Role.EDITOR)
    assert "from boss" not in text(client.get(MEMBERS))
