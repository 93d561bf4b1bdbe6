from django.conf import settings
from django.db import models
from django.urls import reverse

from evaluations.models.common import sparse_index
from evaluations.models.jobs import Job


class Upload(models.Model):
    """One drop, paste or `ingest`: the unit that can be undone."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, null=True)  # None from the command line.
    title = models.CharField(max_length=200)
    labels = models.JSONField(default=dict)
    automatic_labels = models.JSONField(default=list)  # The keys of those that nobody typed. Only new runs get them.
    is_build = models.BooleanField(default=True)  # False for an evaluation or a grading, which a plain gate passes by.
    subject = models.TextField(blank=True)
    case = models.TextField(blank=True, default="")
    at = models.DateTimeField(null=True)
    key = models.CharField(max_length=64, blank=True, default="")  # The hash of its sender's Idempotency-Key.
    staged_as = models.CharField(max_length=32, blank=True)
    files_total = models.PositiveIntegerField(default=0)
    files_done = models.PositiveIntegerField(default=0)
    items_done = models.PositiveIntegerField(default=0)  # Where a job that was interrupted goes on.
    tally = models.JSONField(default=dict)  # Its receipt's lines, counted by kind and then by outcome.
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "user", "key"], condition=~models.Q(key=""), name="one_upload_per_key"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("receipt", args=[self.project.slug, self.pk])

    def result_url(self) -> str:
        # An evaluation that went well leads straight to its run.
        to_read = models.Q(outcome__in=("problem", *ReceiptLine.NOTES))
        lines = self.lines.filter(models.Q(kind="run") | to_read).select_related("run")[:2]
        run = lines[0].run if len(lines) == 1 and self.status == Job.Status.DONE else None
        return (run or self).get_absolute_url()

    @property
    def status(self) -> str:
        if self.job:
            return self.job.status
        return Job.Status.DONE if self.finished_at else Job.Status.RUNNING

    @property
    def is_active(self) -> bool:
        return self.job is not None and self.job.status in (Job.Status.QUEUED, Job.Status.RUNNING)

    @property
    def why_not_undo(self) -> str:
        if self.is_active:
            return "This upload is still being read."
        return "It is already undone." if self.undone_at else ""

    def counts(self) -> dict[str, dict[str, int]]:
        """Return how many runs, sessions, skills and files had each outcome."""
        self.refresh_from_db(fields=["tally"])
        none = dict.fromkeys(ReceiptLine.Outcome.values, 0)
        return {kind: none | self.tally.get(kind, {}) for kind in ReceiptLine.KINDS}

    @property
    def summary(self) -> dict[str, int]:
        """Return how many runs were created, updated and unchanged, and how many problems there were."""
        runs = {outcome: self.tally.get("run", {}).get(outcome, 0) for outcome in ("created", "updated", "unchanged")}
        return runs | {"problems": sum(outcomes.get("problem", 0) for outcomes in self.tally.values())}

    def lines_in_order(self) -> "models.QuerySet[ReceiptLine]":
        lines = self.lines.select_related("snapshot__artifact__project", "other__artifact__project")
        bulky = [f"{version}__{field}" for version in ("snapshot", "other") for field in ("manifest", "metrics")]
        return lines.defer(*bulky).order_by("pk")

    def notes(self, most: int | None = None) -> list[dict[str, str]]:
        """Return the path and message of each note, for those who do not see the receipt's page."""
        notes = []
        for line in self.lines.filter(outcome__in=ReceiptLine.NOTES).order_by("pk")[:most]:
            where = f" Answer on the receipt: {self.get_absolute_url()}" if line.outcome == "question" else ""
            notes.append({"path": line.path, "message": line.message + where})
        return notes

    def add_lines(self, lines: "list[ReceiptLine]") -> None:
        self.refresh_from_db(fields=["tally"])
        for line in lines:
            line.upload = self
        for line in ReceiptLine.objects.bulk_create(lines):
            outcomes = self.tally.setdefault(line.kind, {})
            outcomes[str(line.outcome)] = outcomes.get(line.outcome, 0) + 1
        self.save(update_fields=["tally"])


class ReceiptLine(models.Model):
    KINDS = ("run", "session", "skill", "output", "analysis", "story", "change", "rubric", "file")
    NOTES = ("question", "gone", "note")  # The outcomes that a person should read, though nothing went wrong.

    class Outcome(models.TextChoices):
        CREATED = "created"
        UPDATED = "updated"
        UNCHANGED = "unchanged"
        PROBLEM = "problem"
        SKIPPED = "skipped"
        NOTE = "note"
        QUESTION = "question"
        GONE = "gone"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="lines")
    kind = models.CharField(max_length=10)
    outcome = models.CharField(max_length=10, choices=Outcome)
    path = models.TextField()
    message = models.TextField(blank=True)
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+", db_index=False)
    artifact = models.ForeignKey("Artifact", models.SET_NULL, null=True, related_name="+", db_index=False)
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+", db_index=False)
    # The revision that already held what was sent. It passes to this upload if its own is undone.
    revision = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+", db_index=False)
    # For a question: a version of what `snapshot` may be the same thing as.
    other = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+", db_index=False)
    is_unread = models.BooleanField(default=False)  # A file that was not read, and may hold a failing report.
    sent = models.JSONField(default=dict)  # What came beside the report: its times, its note, an export's edits.

    class Meta:
        indexes = [
            sparse_index("run", "lines_by_run"),
            sparse_index("artifact", "lines_by_artifact"),
            sparse_index("snapshot", "lines_by_snapshot"),
            sparse_index("revision", "lines_by_revision"),
            sparse_index("other", "questions"),
        ]

    def __str__(self) -> str:
        return f"{self.path}: {self.outcome}"

    @property
    def is_joined(self) -> bool | None:
        # For a question, whether the two are one series now. None once either is deleted.
        return self.snapshot.artifact_id == self.other.artifact_id if self.other and self.snapshot else None
