from django.apps import apps
from django.core import serializers

from evaluations.ingest.storage import originals
from evaluations.models import Original, Run
from evaluations.readers.results.tools import inspect_ai


def graded(**filters):
    runs = Run.objects.filter(judge="reported", **filters).order_by("pk")
    return [(run.name, run.overall, run.band) for run in runs]


def messages(answer, kind="problems"):
    return [notice["message"] for notice in answer[kind]]


def audits():
    return [finding["message"] for run in Run.objects.order_by("pk") for finding in run.audit]


def everything_stored():
    """Return the text of all rows and of all kept files."""
    texts = [serializers.serialize("json", model.objects.all()) for model in apps.get_models()]
    for file in map(originals.as_file, Original.objects.all()):
        if inspect_ai.is_zip(file):
            with inspect_ai.members(file) as members:
                texts += [member.read().decode() for member in members.values()]
        else:
            texts.append(file.read().decode(errors="replace"))
    return "\n".join(texts)
