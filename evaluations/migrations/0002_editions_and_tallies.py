import uuid
from typing import Any

from django.db import migrations, models


def count_lines(apps: Any, _: Any) -> None:
    lines = apps.get_model("evaluations", "ReceiptLine").objects.values_list("upload", "kind", "outcome")
    tallies: dict[int, dict[str, dict[str, int]]] = {}
    for upload, kind, outcome, number in lines.annotate(models.Count("pk")):
        tallies.setdefault(upload, {}).setdefault(kind, {})[outcome] = number
    for upload, tally in tallies.items():
        apps.get_model("evaluations", "Upload").objects.filter(pk=upload).update(tally=tally)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="edition",
            field=models.UUIDField(default=uuid.uuid4, editable=False),
        ),
        migrations.AddField(
            model_name="upload",
            name="tally",
            field=models.JSONField(default=dict),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "id"], name="evaluations_project_6fe602_idx"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("previous_overall__isnull", False)), fields=["project"], name="re_evaluations"
            ),
        ),
        migrations.RunPython(count_lines, migrations.RunPython.noop),
    ]
