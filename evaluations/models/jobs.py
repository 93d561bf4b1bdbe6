from django.db import models
from django.utils import timezone


class Job(models.Model):
    """Work to do. This row is the queue; the broker only wakes a worker."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey("Project", models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    tries = models.PositiveIntegerField(default=0)  # Also tells one claim from the next.
    spared = models.PositiveIntegerField(default=0)  # Tries that do not count towards giving up.
    process = models.CharField(max_length=300, blank=True)  # The last to claim it.
    lease_ends_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["status", "lease_ends_at"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"
