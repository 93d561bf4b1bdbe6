from collections.abc import Iterable
from functools import cached_property
from typing import Any
from uuid import uuid4

from django.db import models, transaction
from django.urls import reverse

from evaluations.core.report import Report
from evaluations.models.common import TimeSource, chunks, new_edition, sparse_index
from evaluations.models.projects import Project
from evaluations.rubrics import BUILT_IN, Rubric, rubric_of


class RunQuerySet(models.QuerySet["Run"]):
    """Starts a new edition of each run that it changes and of its project, so that nothing derived is trusted."""

    @transaction.atomic(savepoint=False)
    def update(self, **changes: Any) -> int:
        _mark_projects(self.values("project"))
        return super().update(**{**changes, "edition": new_edition()})

    @transaction.atomic(savepoint=False)
    def delete(self) -> tuple[int, dict[str, int]]:
        _mark_projects(self.values("project"))
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]


def _mark_projects(project_ids: Iterable[Any]) -> None:
    Project.objects.filter(pk__in=project_ids).update(edition=uuid4())


class Run(models.Model):
    """One judge's grading of one artifact.

    Only the labels, `excluded` and an edited time, name, subject or case are people's own. The rest is derived from
    the revisions by `ingest.storage.derive`, and kept here so that lists and charts read one table.
    """

    project = models.ForeignKey("Project", models.CASCADE, related_name="runs", db_index=False)
    revision = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="+")  # The latest.
    artifact = models.ForeignKey("Artifact", models.SET_NULL, null=True, related_name="runs", db_index=False)
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="runs", db_index=False)
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="following", db_index=False)
    rubric = models.CharField(max_length=40)
    judge = models.CharField(max_length=110)
    name = models.TextField()
    subject = models.TextField(blank=True)
    case = models.TextField(blank=True, default="")  # The task that it attempted.
    case_key = models.CharField(max_length=16, blank=True, default="")  # The same for every spelling of the case.
    domain = models.TextField(blank=True)
    batch = models.CharField(max_length=16, blank=True, default="")  # Shared by the cases of one version of a suite.
    is_baseline = models.BooleanField(default=False)  # Its arm lacks what is being tested.
    occurred_at = models.DateTimeField()
    time_source = models.CharField(max_length=10, choices=TimeSource)
    excluded = models.BooleanField(default=False)
    edited_name = models.TextField(blank=True, default="")
    edited_subject = models.TextField(blank=True, default="")
    edited_case = models.TextField(blank=True, default="")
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
    noted_metrics = models.JSONField(default=dict)  # Those from evalsite.json.
    edition = models.BigIntegerField(default=new_edition, editable=False)  # New whenever it or its labels change.

    objects = RunQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "rubric", "judge", "occurred_at"]),
            models.Index(fields=["project", "occurred_at"]),
            models.Index(fields=["project", "overall"]),
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project"], condition=models.Q(previous_overall__isnull=False), name="re_evaluations"),
            models.Index(fields=["project", "batch"], condition=~models.Q(batch=""), name="runs_by_batch"),
            sparse_index("artifact", "runs_by_artifact"),
            sparse_index("snapshot", "runs_by_snapshot"),
            sparse_index("previous", "runs_by_previous"),
        ]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic(savepoint=False)
    def save(self, *args: Any, **kwargs: Any) -> None:
        _mark_projects([self.project_id])
        super().save(*args, **kwargs)
        Run._base_manager.filter(pk=self.pk).update(edition=new_edition())  # Whichever fields were saved.

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.pk])

    @transaction.atomic(savepoint=False)
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        _mark_projects([self.project_id])
        return super().delete(*args, **kwargs)

    @property
    def rules(self) -> Rubric:
        """Return its rubric. Of a project's own that has changed, that is the version that it was graded by."""
        if self.rubric not in BUILT_IN and sum(v.key == self.rubric for v in self.project.rubric_history) > 1:
            return rubric_of(self.report)
        return self.project.rubric(self.rubric)

    @property
    def report(self) -> Report:
        assert self.revision is not None
        return self.revision.report

    @property
    def judged_by(self) -> str:
        """Return the judge, with the person's name for a grading by hand."""
        grader = self.report.details.get("provenance", {}).get("grader") if self.judge == "manual" else None
        return f"{self.judge}: {grader}" if grader else self.judge

    @property
    def is_lint(self) -> bool:
        """Return whether its scores only count the practices that a skill's text states."""
        return self.judge == "rules" and self.rules.grades == "skill"

    @property
    def measured(self) -> dict[str, Any]:
        return {**self.noted_metrics, **(self.snapshot.metrics if self.snapshot else {})}

    @property
    def metrics(self) -> dict[str, Any]:
        """Return what the files show, and the judge's word for the rest."""
        return self.report.metrics | self.measured

    @property
    def label_map(self) -> dict[str, str]:
        return dict(sorted((label.key, label.value) for label in self.labels.all()))  # Whatever the collation.

    @property
    def scored(self) -> str:
        if not self.scores:
            return "some checks unscored"
        return f"{sum(value is not None for value in self.scores.values())} of {len(self.scores)} scored"


class Revision(models.Model):
    """A run's report as one upload brought it."""

    class Origin(models.TextChoices):
        FILE = "file"  # Read from an uploaded file.
        JUDGED = "judged"  # Made by one of Evalsite's judges, and written to a file.
        EXPORT = "export"  # A row of an export. No file is kept for it.

    run = models.ForeignKey(Run, models.CASCADE, related_name="revisions")
    upload = models.ForeignKey("Upload", models.CASCADE, related_name="revisions")
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="revisions", db_index=False)
    digest = models.CharField(max_length=64, db_index=True)
    narrative_digest = models.CharField(max_length=64, null=True)  # noqa: DJ001
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.FILE)
    file_sha256 = models.CharField(max_length=64, null=True)  # noqa: DJ001
    position = models.PositiveIntegerField(null=True)  # Among the reports of its file, from 0.
    export_key = models.CharField(max_length=80, null=True)  # noqa: DJ001  (the run's key in the export)
    name = models.TextField()
    subject = models.TextField(blank=True)
    occurred_at = models.DateTimeField()
    time_source = models.CharField(max_length=10, choices=TimeSource)
    replaced_labels = models.JSONField(default=dict)  # For undoing; null where there was none.
    content = models.JSONField()
    note = models.JSONField(default=dict)  # The `FolderNote` that it came with.
    # Where its date was rejected, the digest of the rest, by which the mended report is known.
    undated_digest = models.CharField(max_length=64, null=True)  # noqa: DJ001
    repeat = models.PositiveIntegerField(default=0)  # How many earlier trials gave this very verdict.

    class Meta:
        indexes = [
            sparse_index("undated_digest", "undated_revisions"),
            sparse_index("narrative_digest", "revisions_by_narrative"),
            sparse_index("file_sha256", "revisions_by_file", "position"),
            sparse_index("export_key", "revisions_by_export_key"),
            sparse_index("snapshot", "revisions_by_snapshot"),
        ]

    def __str__(self) -> str:
        return f"{self.name}, revision {self.pk}"

    @cached_property
    def report(self) -> Report:
        return Report.from_json(self.content)

    @property
    def is_imported(self) -> bool:
        return self.origin == self.Origin.EXPORT

    @property
    def place(self) -> str:
        """Return the origin's columns as the one string that the first release offered. Evalsite does not use it."""
        position = {"judged": -1, "export": -2}.get(self.origin, self.position)
        return f"{self.export_key or self.file_sha256}:{position}"

    @place.setter
    def place(self, place: str) -> None:
        source, _, position = place.partition(":")
        self.origin = {"-1": "judged", "-2": "export"}.get(position, "file")
        self.file_sha256, self.export_key = (None, source) if self.is_imported else (source, None)
        self.position = None if self.is_imported else max(int(position or 0), 0)


class LabelQuerySet(models.QuerySet["Label"]):
    """Starts a new edition of each run whose labels it changes."""

    @transaction.atomic(savepoint=False)
    def update(self, **changes: Any) -> int:
        _mark_runs(self.values("run"))
        if target := changes.get("run", changes.get("run_id")):  # The labels are being moved.
            _mark_runs([getattr(target, "pk", target)])
        return super().update(**changes)

    @transaction.atomic(savepoint=False)
    def delete(self) -> tuple[int, dict[str, int]]:
        _mark_runs(self.values("run"))
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]

    @transaction.atomic(savepoint=False)
    def bulk_create(self, objs: Iterable["Label"], *args: Any, **kwargs: Any) -> list["Label"]:
        labels = list(objs)
        for run_ids in chunks({label.run_id for label in labels}):
            _mark_runs(run_ids)
        return super().bulk_create(labels, *args, **kwargs)


def _mark_runs(run_ids: Iterable[Any]) -> None:
    Run.objects.filter(pk__in=run_ids).update()  # Any update gives them a new edition.


class Label(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="labels", db_index=False)
    key = models.CharField(max_length=40)
    value = models.CharField(max_length=200)
    # The upload that added it to a run which it left unchanged, for undoing.
    added_by = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="+", db_index=False)

    objects = LabelQuerySet.as_manager()

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_value_per_label")]
        indexes = [models.Index(fields=["key", "value"]), sparse_index("added_by", "labels_added_later")]

    def __str__(self) -> str:
        return f"{self.key}={self.value}"

    @transaction.atomic(savepoint=False)
    def save(self, *args: Any, **kwargs: Any) -> None:
        _mark_runs([self.run_id])
        super().save(*args, **kwargs)

    @transaction.atomic(savepoint=False)
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        _mark_runs([self.run_id])
        return super().delete(*args, **kwargs)
