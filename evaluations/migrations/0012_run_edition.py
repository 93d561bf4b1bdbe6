from django.db import migrations, models

import evaluations.models.common


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0011_other_tools"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="edition",
            field=models.BigIntegerField(default=evaluations.models.common.new_edition, editable=False),
        ),
    ]
