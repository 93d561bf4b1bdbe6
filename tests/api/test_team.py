from django.test import Client

from tests.api.conftest import CONFLICT, FORBIDDEN, INVALID, NOT_FOUND, error, items


def test_a_members_tokens_follow_their_role_and_go_with_them(admin, editor):
    members = dict(items(admin.get("members"), "user", "id"))
    assert admin.patch(f"members/{members['editor']}", {"role": "viewer"}).json()["role"] == "viewer"
    assert items(editor.get("/projects"), "role") == ["viewer"]
    admin.delete(f"members/{members['editor']}")
    assert editor.get("/projects").status_code == 401
    assert error(admin.delete(f"members/{members['admin']}")) == CONFLICT


def test_an_invitation_works_until_it_is_withdrawn(admin):
    link = admin.post("invitations", {"role": "editor"}).json()
    listed = admin.get("invitations")
    assert items(listed, "role", "sender") == [("editor", "admin")] and "/join/" not in listed.text
    assert Client().get(link["url"]).status_code == 200
    admin.delete(f"invitations/{link['id']}")
    assert Client().get(link["url"]).status_code != 200


def test_who_may_invite_and_how(admin, editor, outsider):
    body = {"role": "admin"}
    assert (error(editor.post("invitations", body)), error(outsider.post("invitations", body))) == (
        FORBIDDEN,
        NOT_FOUND,
    )
    assert error(admin.post("invitations", {"role": "owner"})) == INVALID
    assert error(admin.post("invitations", body | {"person": 99})) == NOT_FOUND
