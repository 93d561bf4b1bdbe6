from django.db import models


def sparse_index(field: str, name: str) -> models.Index:
    """Index a column that is mostly NULL, leaving those rows out."""
    return models.Index(fields=[field], condition=models.Q(**{f"{field}__isnull": False}), name=name)


class TimeSource(models.TextChoices):
    """Where a run's time came from, most trusted first."""

    EDITED = "edited", "set by an editor"
    GIVEN = "given", "given with the upload"
    DATABASE = "database", "from the session's database"
    COMMIT = "commit", "from the commit's date"
    REPORT = "report", "from the report's own date"
    NAME = "name", "from a date in the folder's or file's name"
    FILE = "file", "from the file's modification time"
    UPLOAD = "upload", "from the time of upload"
