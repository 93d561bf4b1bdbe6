import html
import json
import re

import plotly.graph_objects as go

from evalsite.runtime import tasks
from evaluations.jobs import queue
from evaluations.models import Job, Upload


def text(response):
    """What a person reads on the page."""
    assert response.status_code == 200
    body = re.sub(r"<script.*?</script>|<dialog.*?</dialog>", "", response.text, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def figures(response):
    scripts = re.findall(r'</div>\s*<script type="application/json">(.*?)</script>', response.text, re.S)
    found = [json.loads(script) for script in scripts]
    for figure in found:
        go.Figure(figure)  # Pages leave their figures unchecked, for speed.
    return found


def points(figure):
    return next(trace for trace in figure["data"] if trace.get("name") == "runs")


def names(response):
    return [run.name for run in response.context["rows"]]


def finish_upload():
    upload = Upload.objects.latest("pk")
    queue.perform(upload.job_id, tasks.HANDLERS)
    return Upload.objects.get(pk=upload.pk)


def finish_jobs():
    """Do what a worker would, such as storing shifts and suggestions."""
    for job in Job.objects.filter(status=Job.Status.QUEUED).order_by("pk"):
        queue.perform(job.pk, tasks.HANDLERS)
