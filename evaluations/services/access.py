"""Who may do what in a project. Pages, the API and alerts all ask here."""

import hashlib
import secrets

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluations.core.errors import Refusal
from evaluations.models import Member, Project, Role, Token

Visitor = User | AnonymousUser
_TOKEN_PREFIX = "evalsite_"  # So that secret scanners and people can tell what it is.


def projects_of(user: Visitor, least: Role = Role.VIEWER) -> QuerySet[Project]:
    if not user.is_active:
        return Project.objects.none()
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(members__user=user.pk, members__role__gte=least)


def role_in(project: Project, user: Visitor) -> Role | None:
    """Return a user's role. A site administrator administers every project."""
    if not user.is_active:
        return None
    if user.is_superuser:
        return Role.ADMIN
    role = project.members.filter(user=user.pk).values_list("role", flat=True).first()
    return Role(role) if role else None


def users_of(project: Project) -> QuerySet[User]:
    return User.objects.filter(Q(is_superuser=True) | Q(pk__in=project.members.values("user")), is_active=True)


def admit(project: Project, user: User, role: Role) -> None:
    """Give at least this role. Nobody loses a higher one."""
    Member.objects.get_or_create(project=project, user=user, defaults={"role": role})
    project.members.filter(user=user, role__lt=role).update(role=role)


def remove(project: Project, user_id: int) -> None:
    """Their tokens and invitations go too, so that letting them in again does not revive one."""
    with transaction.atomic():
        project.members.filter(user=user_id).delete()
        project.tokens.filter(user=user_id).delete()
        project.invitations.filter(sender=user_id).delete()


def digest_of(secret: str) -> str:
    """Hash a token. A random secret needs no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_token(project: Project, user: User, role: Role, name: str = "") -> str:
    if (role_in(project, user) or 0) < role:
        raise Refusal("A token cannot have a higher role than its owner.")
    secret = _TOKEN_PREFIX + secrets.token_hex(24)
    project.tokens.create(user=user, role=role, name=name, digest=digest_of(secret), ending=secret[-4:])
    return secret


def authenticate(secret: str) -> tuple[Token, Role] | None:
    """Return the token, and what it may do now: never more than its owner may."""
    token = Token.objects.select_related("project", "user").filter(digest=digest_of(secret)).first()
    role = role_in(token.project, token.user) if token else None
    if token is None or role is None:
        return None
    if token.last_used_on != (today := timezone.localdate()):  # By the day, so that reading seldom writes.
        Token.objects.filter(pk=token.pk).update(last_used_on=today)
    return token, min(role, Role(token.role))
