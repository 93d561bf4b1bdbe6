from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db import models
from django.urls import reverse
from django.utils.text import slugify

from evaluations.core.errors import Refusal, quote
from evaluations.core.storable import storable
from evaluations.models.jobs import Job
from evaluations.rubrics import BUILT_IN, Rubric, RubricSet, UnknownRubric
from evaluations.rubrics.own import OwnRubric

DEFAULT_SLUG = "default"


class Project(models.Model):
    """One pipeline or skill collection being improved."""

    slug = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    is_demo = models.BooleanField(default=False)
    groups_after_upload = models.BooleanField(default=False)  # Whether a model groups each upload's bugs and advice.
    created_at = models.DateTimeField(auto_now_add=True)
    edition = models.UUIDField(default=uuid4, editable=False)  # New whenever a stored run or its labels change.

    class Meta:
        ordering = ["is_demo", "name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.edition = uuid4()  # The one in memory may be old, and must not come back.
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    @staticmethod
    def slug_for(name: str) -> str:
        return slugify(name, allow_unicode=True)[:60]

    @classmethod
    def find(cls, name: str) -> "Project | None":
        """Return the project with this slug, or else the one that has been renamed to this name."""
        slug = cls.slug_for(name)
        if project := cls.objects.filter(slug=slug).first():
            return project
        return next((other for other in cls.objects.all() if cls.slug_for(other.name) == slug), None)

    @classmethod
    def named(cls, name: str) -> "Project":
        """Return the project with this name or slug, made if need be."""
        if project := cls.find(name):
            return project
        return cls.objects.get_or_create(slug=cls.slug_for(name), defaults={"name": name.strip()[:100]})[0]

    @cached_property
    def rubric_history(self) -> "list[RubricVersion]":
        """Return every version of the project's own rubrics, oldest first."""
        return list(self.rubric_versions.order_by("pk")) if self.pk else []

    def current_versions(self) -> "dict[str, RubricVersion]":
        """Return the version that each own rubric has now. One from an export replaces none that was defined."""
        return {version.key: version for version in sorted(self.rubric_history, key=lambda v: not v.is_imported)}

    @cached_property
    def rubrics(self) -> RubricSet:
        """Return the rubrics that this project knows. Everything that has a project looks them up here."""
        own = [OwnRubric(version.definition) for version in self.current_versions().values()]
        return RubricSet([*BUILT_IN.values(), *own])

    def forget_rubrics(self) -> None:
        """Make the next use of the rubrics load them again."""
        self.__dict__.pop("rubric_history", None)
        self.__dict__.pop("rubrics", None)

    def rubric(self, key: str) -> Rubric:
        """Return the rubric that a stored row names, or a stand-in if it is unknown."""
        return BUILT_IN.get(key) or self.rubrics.get(key) or UnknownRubric(key)

    def has_rubric(self, key: str) -> bool:
        """Return whether runs can be chosen by this rubric: it is known, or a stored run names it."""
        return key in self.rubrics or self.runs.filter(rubric=storable(key)).exists()

    def check_rubric(self, key: str | None) -> None:
        """Refuse a rubric that someone asked for and the project does not have."""
        if key is not None and not self.has_rubric(key):
            raise Refusal(f"{quote(key)} is not a rubric. Choose from {', '.join(self.rubrics)}.")

    def case_joins(self) -> dict[str, str]:
        """Return the case that each joined case counts as, by its key."""
        return dict(self.joined_cases.values_list("key", "into"))

    @property
    def demo_job(self) -> Job | None:
        """Return the job that fills the demo, until it is done."""
        return self.jobs.filter(kind="demo").exclude(status=Job.Status.DONE).first() if self.is_demo else None

    def lock(self) -> None:
        """Make other writers to this project wait until the transaction ends."""
        Project.objects.select_for_update().only("pk").get(pk=self.pk)

    def mark_edited(self) -> None:
        """Start a new edition of it and of all its runs. `Run` and its query sets mark what they change themselves."""
        Project.objects.filter(pk=self.pk).update(edition=uuid4())
        self.runs.update()  # Any update gives them a new edition.

    def state_of_runs(self) -> tuple[UUID | None, int]:
        """Return the edition and the newest run's id. While both stay the same, so do all of the project's runs."""
        newest = models.Subquery(self.runs.order_by("-pk").values("pk")[:1])
        row = Project.objects.filter(pk=self.pk).order_by("pk").values_list("edition", newest).first()
        return (row[0], row[1] or 0) if row else (None, 0)


class RubricVersion(models.Model):
    """One definition of one of a project's own rubrics."""

    LABEL = "rubric_version"  # Each run has its number under this label.

    project = models.ForeignKey(Project, models.CASCADE, related_name="rubric_versions", db_index=False)
    upload = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="rubric_versions")
    key = models.CharField(max_length=40)
    number = models.PositiveIntegerField()
    definition = models.JSONField()
    is_imported = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key", "number"], name="one_rubric_per_number")]

    def __str__(self) -> str:
        return f"version {self.number} of the rubric {self.key}"


class JoinedCase(models.Model):
    """A case that somebody said is the same as another. It holds for later uploads too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="joined_cases", db_index=False)
    case = models.TextField()
    key = models.CharField(max_length=16)
    into = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_join_per_case")]

    def __str__(self) -> str:
        return f"{self.case}, joined to {self.into}"
