from django.db import models

from evaluations.models import Project


class Note(models.Model):
    """Pinned to a date on the project's charts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notes")
    day = models.DateField()
    text = models.CharField(max_length=300)
    author = models.CharField(max_length=150)

    class Meta:
        ordering = ["day", "pk"]

    def __str__(self) -> str:
        return self.text


class Baseline(models.Model):
    """The version that a team compares each new one with."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="baselines", db_index=False)
    by = models.CharField(max_length=40, blank=True)  # A label's key. Empty means `version`, or else `commit`.
    value = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "by"], name="one_baseline_per_label")]

    def __str__(self) -> str:
        return self.value


class ShiftReview(models.Model):
    """What somebody made of a shift. It outlasts the shift's row, since a start can move as runs arrive."""

    class State(models.TextChoices):
        ACKNOWLEDGED = "acknowledged"
        DISMISSED = "dismissed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="shift_reviews")
    rubric = models.CharField(max_length=40)
    judge = models.CharField(max_length=110)
    subject = models.TextField(blank=True)
    at = models.DateTimeField()  # Of the first run at the new level, which may be deleted later.
    measure = models.CharField(max_length=60)
    rose = models.BooleanField()
    state = models.CharField(max_length=20, choices=State)
    author = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.measure} shift, {self.state}"
