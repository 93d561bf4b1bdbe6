from typing import Any

from django.db import migrations, models


def add_map_entries(apps: Any, _: Any) -> None:
    runs = apps.get_model("evaluations", "Run").objects
    rows = runs.values_list("pk", "numbers", "revision__content__metrics", "snapshot__metrics")
    ids = list(runs.values_list("pk", flat=True))
    for start in range(0, len(ids), 500):
        for pk, numbers, reported, measured in list(rows.filter(pk__in=ids[start : start + 500])):
            entries = {}
            for name, value in ((reported or {}) | (measured or {})).items():
                for key, entry in value.items() if isinstance(value, dict) else ():
                    if type(entry) in (int, float):
                        entries[f"{name}.{key}"] = entry
            if entries:
                runs.filter(pk=pk).update(numbers=numbers | entries)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0002_editions_and_tallies"),
    ]

    operations = [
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
                ],
                max_length=10,
            ),
        ),
        migrations.RunPython(add_map_entries, migrations.RunPython.noop),
    ]
