"""Fills the columns that the migration before added. PostgreSQL cannot do both in one transaction."""

import hashlib
import json
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone


def mark_evaluations(apps: Any, _: Any) -> None:
    from_a_page = Q(job=None) & (Q(user__isnull=False) | Q(title__endswith=", judged by hand"))
    uploads = apps.get_model("evaluations", "Upload").objects
    uploads.filter(from_a_page | Q(job__kind__in=("judge", "evaluate"))).update(is_build=False)


def name_skills(apps: Any, _: Any) -> None:
    skills = apps.get_model("evaluations", "Artifact").objects.filter(kind="skill")
    for pk, key in list(skills.values_list("pk", "key")):
        skills.filter(pk=pk).update(short_name=key.rpartition("/")[2].casefold()[:100])


def digest_undated_reports(apps: Any, _: Any) -> None:
    revisions = apps.get_model("evaluations", "Revision").objects
    unread = Q(content__unread_date__isnull=False) & ~Q(content__unread_date="")
    ahead = Q(time_source="report", occurred_at__gt=timezone.now() + timedelta(days=1))
    for revision in list(revisions.filter(unread | ahead)):
        content = revision.content | {"date": None, "unread_date": ""}
        content["overall"] = None if content["overall"] is None else float(content["overall"])
        filled = {k: v for k, v in content.items() if v not in (None, "", [], {}) and k not in ("line", "prose")}
        digest = hashlib.sha256(json.dumps(filled, sort_keys=True).encode()).hexdigest()
        revisions.filter(pk=revision.pk).update(undated_digest=digest)


def describe_lines(apps: Any, _: Any) -> None:
    lines = apps.get_model("evaluations", "ReceiptLine").objects
    lines.filter(outcome="problem").exclude(message__endswith="timed without that date.").update(is_unread=True)
    lines.filter(outcome="skipped", message__contains="EVALSITE_MAX_").update(is_unread=True)
    # What an upload sent again is taken to be what was latest then.
    revisions = apps.get_model("evaluations", "Revision").objects.order_by("-upload_id", "-pk")
    then = revisions.filter(run=OuterRef("run"), upload__lte=OuterRef("upload"))
    lines.filter(kind="run", outcome="unchanged").update(
        revision=Subquery(then.values("pk")[:1]), snapshot=Subquery(then.values("snapshot")[:1])
    )
    snapshots = apps.get_model("evaluations", "Snapshot").objects.order_by("-pk")
    then = snapshots.filter(artifact=OuterRef("artifact"), upload__lte=OuterRef("upload"))
    lines.exclude(artifact=None).update(snapshot=Subquery(then.values("pk")[:1]))


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0004_identity_and_receipts")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (mark_evaluations, name_skills, digest_undated_reports, describe_lines)
    ]
