from typing import Any

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """A row in the work queue. The broker only wakes a worker."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey("Project", models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    claim_token = models.UUIDField(null=True)  # New for each claim. Only the worker that has it may write.
    failures = models.PositiveIntegerField(default=0)  # Failed tries since the job last stored part of its results.
    process = models.CharField(max_length=300, blank=True)  # The last to claim it.
    lease_ends_at = models.DateTimeField(default=timezone.now)  # For a queued job, when to send it again.
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["status", "lease_ends_at"])]

    def __init__(self, *args: Any, tries: int = 0, spared: int = 0, **kwargs: Any) -> None:
        """Make a job. `tries` and `spared` are released arguments, which set `failures`."""
        super().__init__(*args, **kwargs)
        if tries:
            self.failures += max(tries - spared - self.tries, 0)

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def tries(self) -> int:
        """Return the number of failed tries, plus the one that is under way or succeeded."""
        return self.failures + (self.status in (self.Status.RUNNING, self.Status.DONE))
