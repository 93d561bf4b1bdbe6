"""Rows that are worked out from the others. `evalsite rebuild` makes them all again."""

from django.db import models

from dashboards.models.timeline import ShiftReview
from dashboards.models.topics import Topic
from evaluations.models import Project, Run


class Stamp(models.Model):
    """What one set of derived rows was worked out from. They are current while that is unchanged."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stamps", db_index=False)
    name = models.CharField(max_length=160)
    source = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_stamp_per_name")]

    def __str__(self) -> str:
        return self.name


class SeriesCount(models.Model):
    """How many runs a series has. Excluded runs have a row of their own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="series_counts")
    rubric = models.CharField(max_length=40)
    judge = models.CharField(max_length=110)
    excluded = models.BooleanField()
    runs = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.runs} {self.rubric} runs by {self.judge}"


class TopicCount(models.Model):
    """How many of a series' runs mention a topic, and when. Excluded runs have a row of their own."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="counts", db_index=False)
    rubric = models.CharField(max_length=40)
    judge = models.CharField(max_length=110)
    excluded = models.BooleanField()
    runs = models.PositiveIntegerField()
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["topic", "rubric", "judge", "excluded"], name="one_count_per_series")
        ]

    def __str__(self) -> str:
        return f"topic {self.topic_id} in {self.runs} runs"


class StoredShift(models.Model):
    """A shift in the series that its stamp names. `run` is the first at the new level."""

    stamp = models.ForeignKey(Stamp, models.CASCADE, related_name="shifts")
    measure = models.CharField(max_length=60)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    review = models.ForeignKey(ShiftReview, models.SET_NULL, null=True, related_name="shifts")

    def __str__(self) -> str:
        return f"{self.measure} shift at run {self.run_id}"


class Likeness(models.Model):
    """The topics that are most like one topic."""

    topic = models.OneToOneField(Topic, models.CASCADE, primary_key=True, related_name="likeness")
    nearest = models.JSONField()  # Best first, each as its id, its score and whether it is a likely repeat.

    def __str__(self) -> str:
        return f"topics like topic {self.topic_id}"
