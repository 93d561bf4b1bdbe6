from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from evaluations.core.report import Report
from evaluations.models.common import TimeSource, sparse_index
from evaluations.rubrics import Rubric


class Run(models.Model):
    """One judge's grading of one artifact.

    Only the labels, `excluded` and an edited time, name or subject are people's own. The rest is derived from the
    revisions by `ingest.derive`, and kept here so that lists and charts read one table.
    """

    project = models.ForeignKey("Project", models.CASCADE, related_name="runs", db_index=False)
    revision = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="+")  # The latest.
    artifact = models.ForeignKey("Artifact", models.SET_NULL, null=True, related_name="runs")
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="runs")
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="following")
    rubric = models.CharField(max_length=20)
    judge = models.CharField(max_length=110)
    name = models.TextField()
    subject = models.TextField(blank=True)
    domain = models.TextField(blank=True)
    occurred_at = models.DateTimeField()
    time_source = models.CharField(max_length=10, choices=TimeSource)
    excluded = models.BooleanField(default=False)
    edited_name = models.TextField(blank=True, default="")
    edited_subject = models.TextField(blank=True, default="")
    edited_at = models.DateTimeField(null=True)  # Exports carry it, so that an old one undoes no later edit.
    overall = models.FloatField(null=True)
    default_overall = models.FloatField(null=True)
    previous_overall = models.FloatField(null=True)
    partial = models.BooleanField(default=False)
    band = models.CharField(max_length=30)
    severity = models.CharField(max_length=20, blank=True)
    reason = models.TextField(blank=True)
    audit_codes = models.TextField(blank=True)  # Space-separated, for filtering.
    scores = models.JSONField(default=dict)
    weights = models.JSONField(default=dict)
    audit = models.JSONField(default=list)
    numbers = models.JSONField(default=dict)  # The metrics that can be charted.

    class Meta:
        indexes = [
            models.Index(fields=["project", "rubric", "judge", "occurred_at"]),
            models.Index(fields=["project", "occurred_at"]),
            models.Index(fields=["project", "overall"]),
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project"], condition=models.Q(previous_overall__isnull=False), name="re_evaluations"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.pk])

    @property
    def rules(self) -> Rubric:
        return self.project.rubric(self.rubric)

    @property
    def report(self) -> Report:
        assert self.revision is not None
        return self.revision.report

    @property
    def judged_by(self) -> str:
        """The judge, with the person's name for a grading by hand."""
        grader = self.report.details.get("provenance", {}).get("grader") if self.judge == "manual" else None
        return f"{self.judge}: {grader}" if grader else self.judge

    @property
    def measured(self) -> dict[str, Any]:
        return self.snapshot.metrics if self.snapshot else {}

    @property
    def metrics(self) -> dict[str, Any]:
        """What the files show, and the judge's word for the rest."""
        return self.report.metrics | self.measured

    @property
    def label_map(self) -> dict[str, str]:
        return dict(sorted((label.key, label.value) for label in self.labels.all()))  # Whatever the collation.

    @property
    def scored(self) -> str:
        return f"{sum(value is not None for value in self.scores.values())} of {len(self.scores)} scored"


class Revision(models.Model):
    """A run's report as one upload brought it."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="revisions")
    upload = models.ForeignKey("Upload", models.CASCADE, related_name="revisions")
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="revisions")
    digest = models.CharField(max_length=64, db_index=True)
    narrative_digest = models.CharField(max_length=64, blank=True, db_index=True)
    place = models.CharField(max_length=80, db_index=True)  # Its file's hash, and its position in that file.
    name = models.TextField()
    subject = models.TextField(blank=True)
    occurred_at = models.DateTimeField()
    time_source = models.CharField(max_length=10, choices=TimeSource)
    replaced_labels = models.JSONField(default=dict)  # For undoing; null where there was none.
    content = models.JSONField()
    # Where its date was rejected, the digest of the rest, by which the mended report is known.
    undated_digest = models.CharField(max_length=64, null=True)  # noqa: DJ001
    repeat = models.PositiveIntegerField(default=0)  # How many earlier trials gave this very verdict.

    class Meta:
        indexes = [sparse_index("undated_digest", "undated_revisions")]

    def __str__(self) -> str:
        return f"{self.name}, revision {self.pk}"

    @cached_property
    def report(self) -> Report:
        return Report.from_json(self.content)


class Label(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="labels", db_index=False)
    key = models.CharField(max_length=40)
    value = models.CharField(max_length=200)
    # The upload that added it to a run which it left unchanged, for undoing.
    added_by = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="+", db_index=False)

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_value_per_label")]
        indexes = [models.Index(fields=["key", "value"]), sparse_index("added_by", "labels_added_later")]

    def __str__(self) -> str:
        return f"{self.key}={self.value}"
