import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0007_origins_and_sparse_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="note",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="run",
            name="case",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="run",
            name="case_key",
            field=models.CharField(blank=True, default="", max_length=16),
        ),
        migrations.AddField(
            model_name="run",
            name="edited_case",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="run",
            name="noted_metrics",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="upload",
            name="case",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.CreateModel(
            name="JoinedCase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("case", models.TextField()),
                ("key", models.CharField(max_length=16)),
                ("into", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="joined_cases",
                        to="evaluations.project",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("project", "key"), name="one_join_per_case")],
            },
        ),
    ]
