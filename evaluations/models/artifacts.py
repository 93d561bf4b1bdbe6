from typing import Any

from django.db import models
from django.urls import reverse

from evaluations.core.errors import Refusal
from evaluations.models.common import TimeSource, sparse_index

_LONGEST_KEY = 2000  # In bytes. PostgreSQL cannot index much more.


class Artifact(models.Model):
    """A session, a skill, an output, an analysis or a story, graded or not."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="artifacts")
    kind = models.CharField(max_length=20)
    key = models.TextField()  # A hash of a session's id and query; a skill's path; else the subject.
    name = models.TextField()
    # A skill's folder, in lower case, by which its other copies are looked up.
    short_name = models.CharField(max_length=100, null=True)  # noqa: DJ001
    is_gone = models.BooleanField(default=False)  # A skill that its repo once had.
    snapshot = models.OneToOneField("Snapshot", models.SET_NULL, null=True, related_name="+")  # The latest.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind", "key"], name="one_artifact_per_key")]
        indexes = [sparse_index("short_name", "skills_by_short_name")]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if len(self.key.encode()) > _LONGEST_KEY:
            raise Refusal(f"Its path or subject is over {_LONGEST_KEY:,} bytes long. Shorten it.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse(self.kind, args=[self.project.slug, self.pk])

    @property
    def title(self) -> str:
        return self.name if self.kind == "session" else self.key


class Snapshot(models.Model):
    """An artifact's files as one upload found them."""

    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="snapshots")
    upload = models.ForeignKey("Upload", models.CASCADE, related_name="snapshots")
    digest = models.CharField(max_length=64)
    name = models.TextField()
    occurred_at = models.DateTimeField()
    time_source = models.CharField(max_length=10, choices=TimeSource)
    metrics = models.JSONField(default=dict)
    findings = models.JSONField(default=list)
    details = models.JSONField(default=dict)
    manifest = models.JSONField(default=dict)  # Every file's size, by path.

    def __str__(self) -> str:
        return f"{self.name} at {self.occurred_at}"

    @property
    def size(self) -> int:
        return int(sum(self.manifest.values()))


class FileChange(models.Model):
    """A commit's change to an agent's or a command's file, as a repo's history shows it."""

    project = models.ForeignKey("Project", models.CASCADE, related_name="file_changes", db_index=False)
    upload = models.ForeignKey("Upload", models.CASCADE, related_name="file_changes")
    commit = models.CharField(max_length=64)
    path = models.TextField()
    action = models.CharField(max_length=10)  # "added", "changed" or "removed".
    is_gone = models.BooleanField()  # The repo lacked the file when its history was read.
    occurred_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "commit", "path"], name="one_change_per_commit")]

    def __str__(self) -> str:
        return f"{self.path} {self.action} in {self.commit[:7]}"
