from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("dashboards", "0001_initial"),
    ]

    operations = [
        migrations.RemoveConstraint(model_name="person", name="one_person_per_account"),
        migrations.AddField(model_name="person", name="unlinked", field=models.BooleanField(default=False)),
    ]
