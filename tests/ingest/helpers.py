import os
from datetime import datetime

from evaluations.models import Run
from tests import samples

BETTER = (9, 9, 9, 9, 9, 9)
NARRATIVE = (
    "# Session Reflection: kelp\n\n## Scores\n\n| Dimension | Weight | Score |\n|---|---|---|\n"
    + "".join(
        f"| {label} | {weight:.0%} | {score}/10 |\n"
        for label, weight, score in zip(samples.DIMENSIONS, samples.WEIGHTS, (8, 7, 6, 8, 9, 4), strict=True)
    )
    + "\n## Interpretation\n\nThe searches were wide, and the report kept to them.\n"
)


def counts(answer):
    return answer["created"], answer["updated"], answer["unchanged"]


def reported():
    """Return the runs that came in reports, without those that the rules added on ingest."""
    return Run.objects.filter(judge="reported")


def column(rows, key):
    return [row[key] for row in rows]


def file(folder, name, content, modified=None):
    path = samples.write(folder, {name: content}) / name
    if modified:
        moment = datetime.fromisoformat(modified).timestamp()
        os.utime(path, (moment, moment))
    return path


def run_counts(upload):
    return counts(upload.counts()["run"])


def problems(upload):
    return dict(upload.lines.filter(outcome="problem").values_list("path", "message"))
