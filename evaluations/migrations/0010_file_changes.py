import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0009_fill_cases"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="groups_after_upload",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="FileChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("commit", models.CharField(max_length=64)),
                ("path", models.TextField()),
                ("action", models.CharField(max_length=10)),
                ("is_gone", models.BooleanField()),
                ("occurred_at", models.DateTimeField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="file_changes",
                        to="evaluations.project",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="file_changes",
                        to="evaluations.upload",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "commit", "path"), name="one_change_per_commit")
                ],
            },
        ),
    ]
