import pytest

from evaluations.core.errors import Refusal
from evaluations.services import allowed_origins


@pytest.mark.parametrize(
    ("url", "origin"),
    [("HTTPS://App.Example/a?b", "https://app.example:443"), ("http://[::1]:81", "http://[::1]:81")],
)
def test_an_origin_has_one_spelling(url, origin):
    assert allowed_origins.origin_of(url) == origin


@pytest.mark.parametrize(
    "url", ["", "app.example", "file:///a", "http://a@b", "http://a\\b", "http://a:99999", "http://*"]
)
def test_what_is_no_plain_address_is_refused(url):
    with pytest.raises(Refusal, match="not a plain web address"):
        allowed_origins.origin_of(url)


def test_an_administrator_lists_and_removes_origins(client):
    client.post("/site/", {"origin": "https://app.example/path"})
    assert allowed_origins.allowed() == ("https://app.example:443",)
    client.post("/site/", {"remove": "https://app.example:443"})
    assert allowed_origins.allowed() == ()


def test_nobody_else_can(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("editor"))
    assert (client.post("/site/", {"origin": "https://app.example"}).status_code, allowed_origins.allowed()) == (
        404,
        (),
    )
