"""One account holds several owners' names, and an admin can unlink one."""

import pytest

from dashboards.alerts import sending
from dashboards.services.actions import invitations
from dashboards.topics import changes, owners
from evaluations.models import Role
from tests.api.conftest import CONFLICT, FORBIDDEN, error, holder, items
from tests.loop.helpers import runs
from tests.pages.helpers import text

PEOPLE = "/p/default/people/"
WORK = {"ann": "Mend the search", "Ann Lee": "Shorten the brief", "Bob": "Check downloads"}


@pytest.fixture
def names(project, ingest):
    """Three owners with one recommendation each, named before any of them had an account."""
    ingest(runs([7], recommendations=[{"title": title} for title in WORK.values()]))
    for name, title in WORK.items():
        changes.change(project.topics.get(title=title), "someone", owner=name)
    return {person.name: person for person in project.people.all()}


@pytest.fixture
def ann(names, member):
    return member(Role.EDITOR, "Ann")


def whose_work(client):
    page = text(client.get("/p/default/my-work/"))
    return [name for name, title in WORK.items() if title in page]


def test_this_is_me_adds_a_name_and_hides_nothing(ann, names):
    assert whose_work(ann) == ["ann"]
    ann.post(names["Ann Lee"].get_absolute_url())
    assert whose_work(ann) == ["ann", "Ann Lee"]
    for _ in range(2):
        assert "already" not in text(ann.post(names["Bob"].get_absolute_url(), follow=True))
    assert whose_work(ann) == list(WORK)
    assert {sending.account_of(person) for person in names.values()} == {ann.user}


def test_an_invitation_adds_the_work_to_ones_own(ann, names, member, project):
    ann.post(names["Ann Lee"].get_absolute_url())
    ann.post(invitations.create(project, member(Role.ADMIN).user, Role.EDITOR, names["Bob"]))
    assert whose_work(ann) == list(WORK)


def test_an_invitation_for_a_name_that_was_claimed_meanwhile_says_so(ann, names, member, project):
    link = invitations.create(project, member(Role.ADMIN).user, Role.EDITOR, names["Bob"])
    ann.post(names["Bob"].get_absolute_url())
    newcomer = member(None)
    assert "that work did not become yours" in text(newcomer.post(link, follow=True))
    assert (whose_work(newcomer), whose_work(ann)) == ([], ["ann", "Bob"])


def test_a_name_that_a_member_holds_by_username_cannot_be_claimed(ann, names, member, client):
    other, address = member(Role.EDITOR), names["ann"].get_absolute_url()
    assert "This is me" not in text(other.get(address))
    assert "already has an account" in text(other.post(address, follow=True))
    assert (whose_work(other), whose_work(ann)) == ([], ["ann"])
    assert "Signs in as Ann" in text(client.get(PEOPLE))


@pytest.mark.parametrize(("unlinked", "kept"), [("Bob", "ann"), ("ann", "Bob")])
def test_an_admin_unlinks_one_name_and_it_can_be_claimed_again(ann, names, member, client, unlinked, kept):
    ann.post(names["Bob"].get_absolute_url())
    assert "no longer linked to Ann" in text(client.post(PEOPLE, {"unlink": names[unlinked].pk}, follow=True))
    assert (whose_work(ann), sending.account_of(names[unlinked])) == ([kept], None)
    other = member(Role.EDITOR)
    other.post(names[unlinked].get_absolute_url())
    assert (whose_work(other), whose_work(ann)) == ([unlinked], [kept])


def test_an_editor_cannot_unlink(ann, names):
    assert "Unlink" not in text(ann.get(PEOPLE))
    assert ann.post(PEOPLE, {"unlink": names["ann"].pk}).status_code == 403
    assert whose_work(ann) == ["ann"]


def test_work_assigned_to_a_username_does_not_leave_with_a_name_taken_over(names, member, project):
    cat = member(Role.EDITOR, "cat")
    cat.post(names["Bob"].get_absolute_url())
    changes.change(project.topics.get(title=WORK["ann"]), "cat", owner="cat")
    owners.unlink(names["Bob"])
    assert whose_work(cat) == ["ann"]


def test_the_api_claims_several_names_and_unlinks_one(names, project):
    ann, admin = holder(project, Role.EDITOR, "ann"), holder(project, Role.ADMIN)
    claim = f"people/{names['Bob'].pk}/claim"
    assert ann.post(claim).json()["user"] == "ann"
    assert dict(items(ann.get("people"), "name", "user")) == {"ann": "ann", "Ann Lee": None, "Bob": "ann"}
    assert set(items(ann.get("recommendations", owner="me"), "title")) == {WORK["ann"], WORK["Bob"]}
    assert error(admin.post("invitations", {"role": "editor", "person": names["ann"].pk})) == CONFLICT
    assert (error(ann.delete(claim)), admin.delete(claim).status_code) == (FORBIDDEN, 204)
    assert dict(items(ann.get("people"), "name", "user")) == {"ann": "ann", "Ann Lee": None, "Bob": None}
