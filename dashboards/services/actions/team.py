"""Changing a project's members, and the people who can own work."""

from dashboards.models import Person
from dashboards.services.actions import invitations
from evaluations.core.errors import Conflict
from evaluations.models import Member, Role
from evaluations.services import access


def set_role(member: Member, role: Role | None, by_user_id: int | None) -> None:
    """Give a member another role. With none, remove them, with their tokens and invitations."""
    if member.user_id == by_user_id:  # So that a project cannot lose its last admin by a slip.
        raise Conflict("Nobody changes their own membership. Ask another admin.")
    if role is None:
        access.remove(member.project, member.user_id)
    else:
        Member.objects.filter(pk=member.pk).update(role=role)


def remove_person(person: Person) -> None:
    """Remove a name that owns nothing, such as a mistyped one."""
    if not Person.objects.filter(pk=person.pk, topics=None).delete()[0]:
        raise Conflict(f"{person.name} still owns work. Give it to someone else first.")


def claim_name(person: Person, user_id: int | None) -> None:
    if not invitations.claim(person, user_id):
        raise Conflict(f"{person.name} already has an account. An admin can unlink it on the People page.")
