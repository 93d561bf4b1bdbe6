from typing import Any

from django.db import migrations, models
from django.db.models import F
from django.db.models.functions import Greatest


def count_failures(apps: Any, _: Any) -> None:
    """Keep the tries that an unfinished job has left, and the tries that an ended job shows."""
    jobs = apps.get_model("evaluations", "Job").objects
    failures_by_status = {
        "queued": F("tries") - F("spared"),
        "running": F("tries") - F("spared") - 1,  # The sweeper counts this try when its lease ends.
        "done": F("tries") - 1,
        "failed": F("tries"),
    }
    for status, failures in failures_by_status.items():
        jobs.filter(status=status).update(failures=Greatest(failures, 0, output_field=models.IntegerField()))


def count_tries(apps: Any, _: Any) -> None:
    jobs = apps.get_model("evaluations", "Job").objects
    jobs.update(tries=F("failures"))
    jobs.filter(status__in=("running", "done")).update(tries=F("failures") + 1)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0005_fill_identity_and_receipts")]

    operations = [
        migrations.AddField("job", "claim_token", models.UUIDField(null=True)),
        migrations.AddField("job", "failures", models.PositiveIntegerField(default=0)),
        migrations.RunPython(count_failures, count_tries),
        migrations.RemoveField("job", "spared"),
        migrations.RemoveField("job", "tries"),
    ]
