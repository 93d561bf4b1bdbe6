import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0003_notes_and_map_entries"),
    ]

    operations = [
        migrations.AddField(
            model_name="artifact",
            name="short_name",
            field=models.CharField(max_length=100, null=True),
        ),
        migrations.AddField(
            model_name="label",
            name="added_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="evaluations.upload",
            ),
        ),
        migrations.AddField(
            model_name="receiptline",
            name="is_unread",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="receiptline",
            name="other",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="evaluations.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="receiptline",
            name="revision",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="evaluations.revision",
            ),
        ),
        migrations.AddField(
            model_name="receiptline",
            name="sent",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="receiptline",
            name="snapshot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="evaluations.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="repeat",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="revision",
            name="undated_digest",
            field=models.CharField(max_length=64, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="edited_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="edited_name",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="run",
            name="edited_subject",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="upload",
            name="automatic_labels",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="upload",
            name="is_build",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="receiptline",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("updated", "Updated"),
                    ("unchanged", "Unchanged"),
                    ("problem", "Problem"),
                    ("skipped", "Skipped"),
                    ("note", "Note"),
                    ("question", "Question"),
                    ("gone", "Gone"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="artifact",
            index=models.Index(
                condition=models.Q(("short_name__isnull", False)), fields=["short_name"], name="skills_by_short_name"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                condition=models.Q(("added_by__isnull", False)), fields=["added_by"], name="labels_added_later"
            ),
        ),
        migrations.AddIndex(
            model_name="receiptline",
            index=models.Index(
                condition=models.Q(("snapshot__isnull", False)), fields=["snapshot"], name="lines_by_snapshot"
            ),
        ),
        migrations.AddIndex(
            model_name="receiptline",
            index=models.Index(
                condition=models.Q(("revision__isnull", False)), fields=["revision"], name="lines_by_revision"
            ),
        ),
        migrations.AddIndex(
            model_name="receiptline",
            index=models.Index(condition=models.Q(("other__isnull", False)), fields=["other"], name="questions"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("undated_digest__isnull", False)),
                fields=["undated_digest"],
                name="undated_revisions",
            ),
        ),
    ]
