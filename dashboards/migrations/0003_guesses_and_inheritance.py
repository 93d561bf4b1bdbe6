import re
from datetime import timedelta
from typing import Any

from django.db import migrations, models

PRIORITIES = {"urgent": 1, "high": 2, "normal": 3, "low": 4}
EMPTY = {"owner_id": None, "due": None, "pull_request": "", "file": ""}


def mark_measures_unread(apps: Any, _: Any) -> None:
    """Mark the measures that no person chose. `work.upgrading` reads them again after the last migration."""
    chosen = apps.get_model("dashboards", "Event").objects.filter(field="measure").values("topic")
    topics = apps.get_model("dashboards", "Topic").objects
    topics.filter(kind="recommendation").exclude(pk__in=chosen).update(guessed="unread")


def record_inheritance(apps: Any, _: Any) -> None:
    """Recover what each merge passed on, from the events that its author left in the same moment."""
    for merge in apps.get_model("dashboards", "Decision").objects.filter(action="merge").select_related("topic"):
        moment = (merge.created_at, merge.created_at + timedelta(seconds=2))
        events = apps.get_model("dashboards", "Event").objects.filter(topic=merge.topic.merged_into_id)
        for event in events.filter(author=merge.author, created_at__range=moment):
            field = "owner_id" if event.field == "owner" else event.field
            old_priority = re.search(r"\(it was (urgent|high|normal|low)\)$", event.text)
            if field == "priority" and old_priority:
                merge.inherited.setdefault(field, [str(PRIORITIES[old_priority[1]]), str(merge.topic.priority)])
            elif field in EMPTY and getattr(merge.topic, field):
                merge.inherited[field] = [EMPTY[field], str(getattr(merge.topic, field))]
        merge.save()


class Migration(migrations.Migration):
    dependencies = [
        ("dashboards", "0002_several_names"),
    ]

    operations = [
        migrations.AddField(model_name="decision", name="inherited", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="topic", name="guessed", field=models.CharField(blank=True, max_length=10)),
        migrations.AddField(
            model_name="topic", name="last_fixed_at", field=models.DateTimeField(blank=True, null=True)
        ),
        migrations.RunPython(mark_measures_unread, migrations.RunPython.noop),
        migrations.RunPython(record_inheritance, migrations.RunPython.noop),
    ]
