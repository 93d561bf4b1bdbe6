from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboards", "0007_other_tools"),
    ]

    operations = [
        migrations.AlterField(
            model_name="topic",
            name="verdict",
            field=models.CharField(
                blank=True,
                choices=[
                    ("too_few_runs", "Too few runs"),
                    ("improved", "Improved"),
                    ("worse", "Worse"),
                    ("not_shown", "No clear change"),
                ],
                max_length=20,
            ),
        ),
    ]
