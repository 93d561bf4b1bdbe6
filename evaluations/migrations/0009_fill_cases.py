"""Gives each stored run its case. PostgreSQL cannot add the columns and fill them in one transaction."""

from collections import defaultdict
from typing import Any

from django.db import migrations

from evaluations.core.labels import case_key
from evaluations.ingest.storage.cases import own_case
from evaluations.models.common import chunks


def fill_cases(apps: Any, _: Any) -> None:
    runs = apps.get_model("evaluations", "Run").objects
    columns = ("pk", "revision__content", "snapshot__artifact__kind", "snapshot__name", "snapshot__details")
    by_case = defaultdict(list)
    for pk, report, kind, name, session in runs.exclude(revision=None).values_list(*columns).iterator(500):
        details = report.get("details", {})
        by_case[own_case(details, name, session) if kind == "session" else own_case(details)].append(pk)
    by_case.pop("", None)
    for case, ids in by_case.items():
        for some in chunks(ids):
            runs.filter(pk__in=some).update(case=case, case_key=case_key(case))


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0008_cases")]

    operations = [migrations.RunPython(fill_cases, migrations.RunPython.noop)]
