"""Has the critic and the result evaluator examine some synthetic work."""

from datetime import datetime, timedelta

from evaluations.core.files import File, Folder
from evaluations.evaluators import result
from evaluations.models import Project, Upload
from evaluations.services import evaluate

_TABLE = "Provider,Searches,Sources\nIndex A,14,210\nIndex B,9,{}\nIndex C,6,48\nTotal,{},352\n"
_ANALYSIS = {
    "README.md": (
        "# Do longer sessions score higher?\n\nThe data are synthetic.\n\n## Method\n\n"
        "We computed the Pearson correlation of the columns `minutes` and `score` in `sessions.csv` (5 rows), "
        "because both are continuous.\n\n## Limitations\n\nThe sample is small, and we assume a linear relation.\n"
    ),
    "analysis.py": (
        'import pandas as pd\nfrom scipy import stats\n\nsessions = pd.read_csv("sessions.csv")\n'
        'print(stats.spearmanr(sessions["minutes"], sessions["score"]))\n'
    ),
    "sessions.csv": "minutes,score\n10,6\n20,5\n30,8\n40,7\n50,9\n",
    "results.csv": "metric,value\npearson_r,0.8\np_value,0.104\nn,5\n",
}


def add(project: Project, start: datetime) -> None:
    for day, table in ((80, _TABLE.format("", 31)), (81, _TABLE.format(94, 29))):
        upload = Upload(project=project, at=start + timedelta(days=day))
        evaluate.start_output(upload, File.of("synthetic-providers.csv", table.encode()), "", "rules")
    files = {name: File.of(name, text.encode()) for name, text in _ANALYSIS.items()}
    folder = Folder.of("synthetic-session-length", {name: file.size for name, file in files.items()}, files)
    upload = Upload.objects.create(project=project, title=folder.name, at=start + timedelta(days=84))
    evaluate.store(upload, result.examine(folder), "rules")
