from typing import Any

from django.db import migrations, models


def mark_unread(apps: Any, _: Any) -> None:
    """Mark the skill rules' advice, and what `topics.upgrade` is to read again after the last migration."""
    topics = apps.get_model("dashboards", "Topic").objects
    topics.filter(kind="bug").update(guessed="unread")
    advice = topics.filter(kind="recommendation")
    advice.filter(series__rubric="skill").exclude(series__judge="reported").update(origin="lint")
    apps.get_model("dashboards", "Wording").objects.filter(topic__kind="recommendation").update(change="unread")


class Migration(migrations.Migration):
    dependencies = [
        ("dashboards", "0005_baselines"),
        ("evaluations", "0010_file_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="topic",
            name="origin",
            field=models.CharField(
                choices=[("report", "Report"), ("lint", "Lint"), ("person", "Person")], default="report", max_length=10
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="read_by_model",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="wording",
            name="change",
            field=models.CharField(max_length=64, null=True),
        ),
        migrations.AlterField(
            model_name="decision",
            name="action",
            field=models.CharField(
                choices=[
                    ("merge", "Merge"),
                    ("split", "Split"),
                    ("reject", "Reject"),
                    ("join", "Join"),
                    ("leave", "Leave"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="wording",
            index=models.Index(
                condition=models.Q(("change__isnull", False)), fields=["change"], name="wordings_by_change"
            ),
        ),
        migrations.RunPython(mark_unread, migrations.RunPython.noop),
    ]
