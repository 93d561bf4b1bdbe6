import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db.models import F
from django.test import Client

from dashboards.services.actions import invitations
from evaluations.models import Role
from evaluations.services import access
from tests.pages.helpers import text

OLD, NEW = "an old long phrase", "a new long phrase"
CHOICE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def editor(member):
    cache.clear()
    return member(Role.EDITOR, password=OLD, email="editor@example.com")


def sign_in(password, name="editor", **meta):
    return Client(**meta).post("/sign-in/", {"username": name, "password": password}).status_code


def follow_reset(link):
    browser = Client()
    return browser.post(browser.get(link).url, CHOICE, follow=True)


def test_five_failures_pause_that_name_from_that_address_for_a_while(editor):
    assert [sign_in("wrong", name) for name in ("editor", " editor", "ｅditor", "editor", "editor")] == [200] * 4 + [
        429
    ]
    assert (sign_in(OLD), sign_in(OLD, REMOTE_ADDR="127.0.0.2")) == (429, 302)
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(OLD) == 302


def test_a_failed_password_is_not_stored(editor):
    sign_in(NEW)
    assert NEW not in str(AccessAttempt.objects.values().get())


def test_a_change_needs_the_old_password_and_ends_other_sessions(editor):
    elsewhere = Client()
    elsewhere.force_login(editor.user)
    assert editor.post("/account/", {"old_password": "wrong", **CHOICE}).status_code == 200
    assert editor.post("/account/", {"old_password": OLD, **CHOICE}).status_code == 302
    assert [each.get("/p/default/").status_code for each in (editor, elsewhere)] == [200, 302]
    assert sign_in(NEW) == 302


def test_a_reset_by_mail_works_once_and_lifts_the_pause(editor, settings, mailoutbox):
    settings.SENDS_EMAIL, settings.PUBLIC_URL = True, "https://evals.example"
    [sign_in("wrong") for _ in range(5)]
    asked = ("editor@example.com", "editor@example.com", "nobody@example.com")
    assert len({text(Client().post("/reset/", {"email": address})) for address in asked}) == 1
    [mail] = mailoutbox
    link = re.search(r"https://evals.example(/\S+)", mail.body)[1]
    assert "Overview" in text(follow_reset(link))
    assert (sign_in(NEW), "no longer works" in text(Client().get(link))) == (302, True)


def test_without_mail_a_site_administrator_gives_the_link(client, editor):
    assert "sends no such mail" in text(Client().get("/reset/"))
    follow_reset(re.search(r'id="secret">(.*?)<', client.post("/site/", {"reset": editor.user.pk}).text)[1])
    assert sign_in(NEW) == 302


def test_an_account_that_is_switched_off_is_out_at_once(client, editor):
    client.post("/site/", {"switch_off": list(User.objects.values_list("pk", flat=True))})
    assert [each.get("/p/default/").status_code for each in (client, editor)] == [200, 302]


def test_signing_in_to_a_like_named_account_does_not_lift_the_count(member):
    member(Role.ADMIN, "boss", password=OLD), member(None, "boß", password=NEW)
    [sign_in("wrong", "boss") for _ in range(4)]
    assert (sign_in(NEW, "boß"), sign_in("wrong", "boss")) == (302, 429)


def test_switching_an_account_on_again_revives_nothing(client, member, project):
    admin, other = member(Role.ADMIN, "boss"), member(Role.VIEWER)
    token = access.create_token(project, admin.user, Role.ADMIN)
    link = invitations.create(project, admin.user, Role.ADMIN)
    client.post("/site/", {"switch_off": admin.user.pk})
    client.post("/site/", {"switch_on": admin.user.pk})
    assert [each.get("/p/default/").status_code for each in (admin, other)] == [302, 200]
    assert (access.authenticate(token), Client().get(link).status_code) == (None, 404)


def test_a_browser_left_signed_in_cannot_redirect_resets(editor):
    addresses = []
    for password in ("", "wrong", OLD):
        editor.post("/account/", {"email": "other@example.com", "password": password})
        addresses.append(User.objects.get(username="editor").email)
    assert (addresses, sign_in(OLD)) == (["editor@example.com"] * 2 + ["other@example.com"], 302)


@pytest.mark.parametrize(("field", "rest"), [("old_password", CHOICE), ("password", {"email": "other@example.com"})])
def test_guesses_on_the_account_page_are_paused_too(editor, field, rest):
    answers = [editor.post("/account/", {field: guess, **rest}).status_code for guess in ["wrong"] * 5 + [OLD]]
    user = User.objects.get(username="editor")
    assert (answers, user.check_password(OLD), user.email) == ([200] * 4 + [429] * 2, True, "editor@example.com")
