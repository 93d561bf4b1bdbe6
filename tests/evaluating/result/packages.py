"""A sound analysis, and ways to change one thing in it."""

import json
import random
import statistics

from evaluations.core.files import File, Folder
from evaluations.evaluators.result import examine
from evaluations.judges.rules import judge

_random = random.Random(1)
X = [round(_random.gauss(50, 10), 2) for _ in range(150)]
Y = [round(x + _random.gauss(0, 7), 2) for x in X]
R = round(statistics.correlation(X[2:], Y[2:]), 4)
DATA = "X,Y\n" + "".join(f"{x if n > 1 else ''},{y}\n" for n, (x, y) in enumerate(zip(X, Y, strict=True)))
METHOD = "Pearson correlation with a two-tailed test"
TEXT = f"""# Analysis
Task: correlate X and Y in `dataset.csv` and test statistical significance.

## Methodology
- Libraries: `scipy`, `pandas`
- Method: {METHOD}
- Justification: X and Y are continuous, so this is appropriate for a linear association

## Data
- Source: `dataset.csv`, columns X (float64, 148 non-null) and Y (float64, 150 non-null), 150 rows total
"""
CODE = """import pandas as pd
from scipy import stats
data = pd.read_csv('dataset.csv').dropna()
corr, p_value = stats.pearsonr(data['X'], data['Y'])
print(f"r={corr:.4f}, p={p_value:.3g}")
"""
# Starts quickly, for tests that run it.
PLAIN_CODE = """import csv, statistics
rows = [row for row in csv.DictReader(open("dataset.csv")) if row["X"]]
r = statistics.correlation([float(row["X"]) for row in rows], [float(row["Y"]) for row in rows])
print("r =", r)
"""


def results(**values):
    return json.dumps([{"metric": name, "value": value} for name, value in values.items()])


SOUND = {
    "README.md": TEXT,
    "analysis.py": CODE,
    "dataset.csv": DATA,
    "results.json": results(Pearson_r=R, p_value=0.0003, sample_size=150),
}
PLAIN = SOUND | {"analysis.py": PLAIN_CODE, "results.json": results(Pearson_r=R)}


def folder(files):
    made = Folder("study")
    for path, content in files.items():
        *parents, name = path.split("/")
        if isinstance(content, File):
            made.add(parents, content)
        elif content is not None:
            made.add(parents, File.of(name, content.encode() if isinstance(content, str) else content))
    return made


def graded(files, rerun=None):
    return judge(examine(folder(files), rerun).evidence)


def changed(path, old, new, files=SOUND):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}


def saying(text, files=SOUND):
    return files | {"README.md": f"{files['README.md']}\n## Findings\n{text}\n"}


def faults(report):
    return " ".join(row["finding"] for row in report.details["gate"] if row["outcome"] in ("FAIL", "UNVERIFIED"))


def reliability(report):
    return report.details["source_reliability"]
