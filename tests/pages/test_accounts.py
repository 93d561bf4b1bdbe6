import pytest
from django.contrib.auth.models import User
from django.test import Client

from evalsite.accounts.sign_in import first_account_path

ACCOUNT = {"username": "first", "password1": "a long phrase", "password2": "a long phrase"}
pytestmark = pytest.mark.django_db


def test_the_first_link_makes_an_administrator_once():
    path = first_account_path()
    assert Client().post(path, ACCOUNT).url == "/"
    assert Client().post(path, {**ACCOUNT, "username": "second"}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert first_account_path() is None


def test_a_wrong_link_makes_nobody():
    assert Client().post("/welcome/guess/", ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_is_refused():
    response = Client().post(first_account_path(), {**ACCOUNT, "password1": "123", "password2": "123"})
    assert "too short" in response.text
    assert not User.objects.exists()


def test_sign_in_points_to_the_link_until_there_is_an_account():
    assert "one-time link" in Client().get("/sign-in/").text
    User.objects.create_user("first", password="secret")
    assert Client().post("/sign-in/", {"username": "first", "password": "secret"}).url == "/"


def test_a_signed_out_fragment_reloads_the_page(project):
    assert Client().get("/p/default/runs/", headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"


def test_pages_forbid_inline_and_foreign_scripts(client):
    assert "script-src 'self';" in client.get("/p/default/").headers["Content-Security-Policy"]


def test_an_account_made_for_a_token_leaves_the_link_working_and_can_take_it(cli):
    cli("token", "create", "first", "--project", "kelp")
    assert Client().post(first_account_path(), ACCOUNT).url == "/"
    assert User.objects.get().is_superuser
