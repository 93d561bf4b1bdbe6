from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils.text import slugify

DEFAULT_SLUG = "default"


class Project(models.Model):
    """One pipeline or skill collection being improved."""

    slug = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    edition = models.UUIDField(default=uuid4, editable=False)  # See `mark_edited`.

    class Meta:
        ordering = ["is_demo", "name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    @staticmethod
    def slug_for(name: str) -> str:
        return slugify(name, allow_unicode=True)[:60]

    @classmethod
    def named(cls, name: str) -> "Project":
        """The project with this name or slug, made if need be."""
        return cls.objects.get_or_create(slug=cls.slug_for(name), defaults={"name": name.strip()[:100]})[0]

    def lock(self) -> None:
        """Make other writers to this project wait until the transaction ends."""
        Project.objects.select_for_update().only("pk").get(pk=self.pk)

    def mark_edited(self) -> None:
        """Call it in any transaction that alters or deletes a stored run, its labels or its grouping.

        What has been worked out from the runs is then dropped, in every process. Adding runs needs no mark.
        """
        Project.objects.filter(pk=self.pk).update(edition=uuid4())
