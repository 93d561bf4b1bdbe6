from django.db import models

from evaluations.models.common import sparse_index


class Original(models.Model):
    """A file kept as it came. Its content is in storage, under its hash."""

    class Role(models.TextChoices):
        FILE = "file"  # Part of a snapshot.
        REPORT = "report"
        NARRATIVE = "narrative"
        SCREENSHOT = "screenshot"

    project = models.ForeignKey("Project", models.CASCADE, related_name="originals", db_index=False)
    snapshot = models.ForeignKey("Snapshot", models.CASCADE, null=True, related_name="originals", db_index=False)
    revision = models.ForeignKey("Revision", models.CASCADE, null=True, related_name="originals", db_index=False)
    role = models.CharField(max_length=10, choices=Role)
    path = models.TextField()
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "sha256"]),
            sparse_index("snapshot", "originals_by_snapshot"),
            sparse_index("revision", "originals_by_revision"),
        ]

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]

    @property
    def storage_name(self) -> str:
        return f"originals/{self.project_id}/{self.sha256[:2]}/{self.sha256}"
