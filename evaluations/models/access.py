from django.conf import settings
from django.db import models


class Role(models.IntegerChoices):
    """Each may do all that those before it may."""

    VIEWER = 1
    EDITOR = 2
    ADMIN = 3


class Member(models.Model):
    project = models.ForeignKey("Project", models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.get_role_display().lower()}"


class Token(models.Model):
    """One person's key to one project. Only its hash is kept."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="tokens")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    role = models.PositiveSmallIntegerField(choices=Role)
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # To tell it from others in a list.
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name or f"token {self.pk}"


class Origin(models.Model):
    """A place that the server may send requests to."""

    url = models.CharField(max_length=300, unique=True)  # As scheme://host:port.

    class Meta:
        ordering = ["url"]

    def __str__(self) -> str:
        return self.url
