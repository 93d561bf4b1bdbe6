"""Letting someone into a project by a link."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from dashboards.models import Invitation, Person
from dashboards.topics import owners
from evaluations.models import Project, Role
from evaluations.services import access

LIFETIME = timedelta(days=7)


def create(project: Project, sender: User, role: Role, person: Person | None = None) -> str:
    """Return the link's path, which cannot be shown again."""
    return issue(project, sender, role, person)[1]


def issue(project: Project, sender: User, role: Role, person: Person | None) -> tuple[Invitation, str]:
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + LIFETIME
    invitation = project.invitations.create(
        role=role, person=person, sender=sender, digest=access.digest_of(token), expires_at=expires_at
    )
    return invitation, reverse("join", args=[token])


def find(token: str) -> Invitation | None:
    """Return a token's invitation. It holds only while its sender could still send it."""
    live = Invitation.objects.filter(digest=access.digest_of(token), expires_at__gt=timezone.now())
    invitation = live.select_related("project", "person", "sender").first()
    return invitation if invitation and access.role_in(invitation.project, invitation.sender) == Role.ADMIN else None


def accept(invitation: Invitation, user: User) -> bool:
    """Saves a new user. False if the link has been used in the meantime."""
    with transaction.atomic():
        if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            return False
        if user.pk is None:
            user.save()
        access.admit(invitation.project, user, Role(invitation.role))
        if invitation.person:
            claim(invitation.person, user.pk)
    return True


def claim(person: Person, user_id: int | None) -> bool:
    """Add an owner's name to those that this account holds. Return False if another account holds it."""
    with transaction.atomic():
        person.project.lock()
        holder = owners.username_of(person)
        if holder and not User.objects.filter(pk=user_id or 0, username=holder).exists():
            return False
        return bool(Person.objects.filter(pk=person.pk).update(user=user_id, unlinked=False))


def pending(project: Project) -> QuerySet[Invitation]:
    admins = Q(sender__is_superuser=True) | Q(sender__in=project.members.filter(role=Role.ADMIN).values("user"))
    live = project.invitations.filter(admins, expires_at__gt=timezone.now())
    return live.select_related("person", "sender").order_by("pk")
