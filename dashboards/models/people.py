from django.conf import settings
from django.db import models
from django.urls import reverse

from evaluations.models import Project, Role


class Person(models.Model):
    """A name that can own work. An account may hold several, and a name needs none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="people")
    name = models.CharField(max_length=150)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    unlinked = models.BooleanField(default=False)  # By an admin, so an account with the same name does not hold it.

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_person_per_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.project.slug, self.pk])


class Invitation(models.Model):
    """A link that lets one person in. Only its hash is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")  # The owner whom they become.
    digest = models.CharField(max_length=64, unique=True)
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation to {self.project}"


class PathRule(models.Model):
    """Suggests an owner for recommendations whose file fits the pattern."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="rules")
    pattern = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.pattern


class Repository(models.Model):
    """Where a project's GitHub issues are opened."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    url = models.URLField(max_length=300)

    def __str__(self) -> str:
        return self.url
