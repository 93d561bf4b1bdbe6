from django.conf import settings
from django.db import models
from django.urls import reverse

from evaluations.models.jobs import Job


class Upload(models.Model):
    """One drop, paste or `ingest`: the unit that can be undone."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, null=True)  # None from the command line.
    title = models.CharField(max_length=200)
    labels = models.JSONField(default=dict)
    subject = models.TextField(blank=True)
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
        """An evaluation that went well leads straight to its run."""
        lines = self.lines.filter(models.Q(kind="run") | models.Q(outcome="problem")).select_related("run")[:2]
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
        """How many runs, sessions, skills and files had each outcome."""
        self.refresh_from_db(fields=["tally"])
        none = dict.fromkeys(ReceiptLine.Outcome.values, 0)
        return {kind: none | self.tally.get(kind, {}) for kind in ReceiptLine.KINDS}

    @property
    def summary(self) -> dict[str, int]:
        """How many runs were created, updated and unchanged, and how many problems there were."""
        runs = {outcome: self.tally.get("run", {}).get(outcome, 0) for outcome in ("created", "updated", "unchanged")}
        return runs | {"problems": sum(outcomes.get("problem", 0) for outcomes in self.tally.values())}

    def add_lines(self, lines: "list[ReceiptLine]") -> None:
        self.refresh_from_db(fields=["tally"])
        for line in ReceiptLine.objects.bulk_create(lines):
            outcomes = self.tally.setdefault(line.kind, {})
            outcomes[str(line.outcome)] = outcomes.get(line.outcome, 0) + 1
        self.save(update_fields=["tally"])


class ReceiptLine(models.Model):
    KINDS = ("run", "session", "skill", "output", "analysis", "story", "file")

    class Outcome(models.TextChoices):
        CREATED = "created"
        UPDATED = "updated"
        UNCHANGED = "unchanged"
        PROBLEM = "problem"
        SKIPPED = "skipped"
        NOTE = "note"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="lines")
    kind = models.CharField(max_length=10)
    outcome = models.CharField(max_length=10, choices=Outcome)
    path = models.TextField()
    message = models.TextField(blank=True)
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")
    artifact = models.ForeignKey("Artifact", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.path}: {self.outcome}"
