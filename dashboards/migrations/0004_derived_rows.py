import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboards", "0003_guesses_and_inheritance"),
        ("evaluations", "0007_origins_and_sparse_indexes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Likeness",
            fields=[
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="likeness",
                        serialize=False,
                        to="dashboards.topic",
                    ),
                ),
                ("nearest", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="SeriesCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rubric", models.CharField(max_length=20)),
                ("judge", models.CharField(max_length=110)),
                ("excluded", models.BooleanField()),
                ("runs", models.PositiveIntegerField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="series_counts",
                        to="evaluations.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stamp",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=160)),
                ("source", models.JSONField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stamps",
                        to="evaluations.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredShift",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("measure", models.CharField(max_length=60)),
                (
                    "review",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="shifts",
                        to="dashboards.shiftreview",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluations.run"
                    ),
                ),
                (
                    "stamp",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shifts", to="dashboards.stamp"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TopicCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rubric", models.CharField(max_length=20)),
                ("judge", models.CharField(max_length=110)),
                ("excluded", models.BooleanField()),
                ("runs", models.PositiveIntegerField()),
                ("first_seen", models.DateTimeField()),
                ("last_seen", models.DateTimeField()),
                (
                    "topic",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="counts",
                        to="dashboards.topic",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="stamp",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_stamp_per_name"),
        ),
        migrations.AddConstraint(
            model_name="topiccount",
            constraint=models.UniqueConstraint(
                fields=("topic", "rubric", "judge", "excluded"), name="one_count_per_series"
            ),
        ),
    ]
