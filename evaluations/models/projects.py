from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils.text import slugify

from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable
from evaluations.rubrics import BUILT_IN, Rubric, RubricSet, UnknownRubric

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

    @property
    def rubrics(self) -> RubricSet:
        """Return the rubrics that this project knows. Everything that has a project looks them up here."""
        return BUILT_IN

    def rubric(self, key: str) -> Rubric:
        """Return the rubric that a stored row names, or a stand-in if it is unknown."""
        return self.rubrics.get(key) or UnknownRubric(key)

    def has_rubric(self, key: str) -> bool:
        """Return whether runs can be chosen by this rubric: it is known, or a stored run names it."""
        return key in self.rubrics or self.runs.filter(rubric=storable(key)).exists()

    def check_rubric(self, key: str | None) -> None:
        """Refuse a rubric that someone asked for and the project does not have."""
        if key is not None and not self.has_rubric(key):
            raise Refusal(f"{quote(key)} is not a rubric. Choose from {', '.join(self.rubrics)}.")

    def lock(self) -> None:
        """Make other writers to this project wait until the transaction ends."""
        Project.objects.select_for_update().only("pk").get(pk=self.pk)

    def mark_edited(self) -> None:
        """Call it in any transaction that alters or deletes a stored run, its labels or its grouping.

        What has been worked out from the runs is then dropped, in every process. Adding runs needs no mark.
        """
        Project.objects.filter(pk=self.pk).update(edition=uuid4())
