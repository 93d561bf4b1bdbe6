import json

import pytest
from filelock import FileLock

from evaluations.core.errors import Refusal
from evaluations.core.files import DiskFolder
from evaluations.evaluators.result import Rerun, examine
from tests.evaluating.result.packages import PLAIN, PLAIN_CODE, R, changed, faults, graded, reliability, results, saying

WRITES = PLAIN_CODE + "import json\njson.dump([{'metric': 'Pearson_r', 'value': r}], open('results.json', 'w'))\n"


def coded(code):
    return PLAIN | {"analysis.py": code}


@pytest.mark.parametrize(
    "files",
    [
        PLAIN,
        coded(WRITES),
        PLAIN | {"results.json": results(Pearson_r=R, sample_size=148, df=146)},
        saying(f"With r = {R:.2f}, X explains {R * R:.0%} of the variance.", PLAIN),
        saying("We found p < 0.001 (p = 1.2e-07).", coded(PLAIN_CODE + "p = len(rows) / 1.2e9\nprint('p =', p)")),
        saying(
            "Run `python analysis.py dataset.csv`.",
            coded("import sys\n" + PLAIN_CODE.replace('"dataset.csv"', "sys.argv[1]")),
        ),
        PLAIN | {"analysis.py": None, "src/a.py": PLAIN_CODE.replace("dataset", "../dataset")},
        PLAIN
        | {
            "analysis.py": None,
            "a.ipynb": json.dumps(
                {"cells": [{"cell_type": "code", "source": "%time\n" + PLAIN_CODE.replace('print("r =", r)', "r")}]}
            ),
        },
    ],
)
def test_numbers_that_reproduce(files):
    report = graded(files, Rerun())
    assert (reliability(report), faults(report), report.value("accuracy")) == ("RELIABLE", "", 10)


@pytest.mark.parametrize(
    "files",
    [
        PLAIN | {"results.json": results(Pearson_r=round(R + 0.0002, 4))},
        coded(WRITES + "print(4321 / 10000)") | {"results.json": results(Pearson_r=0.4321)},
        saying("Y rose by 37.77% with X.", PLAIN),
        changed("analysis.py", '"r =", r', "float('nan')", PLAIN),
        coded("raise ValueError('bad')\n" + PLAIN_CODE),
    ],
)
def test_only_running_shows_that_a_number_does_not(files):
    assert reliability(graded(files)) == "RELIABLE"
    assert reliability(graded(files, Rerun())) == "UNRELIABLE"


@pytest.mark.parametrize(
    ("start", "rerun", "said"),
    [
        ("import not_a_library_here", Rerun(), "--python"),
        ("import time; time.sleep(60)", Rerun(seconds=0.5), "did not finish"),
        ("bytearray(2**30)", Rerun(memory_mib=256), "256 MiB"),
        ("print(open('results.json').read())", Rerun(), "proves nothing"),
        ("import os; os.environ['EVALSITE_TEST_TOKEN']", Rerun(), "KeyError"),
    ],
)
def test_what_cannot_be_run_is_not_a_lie(start, rerun, said, monkeypatch):
    monkeypatch.setenv("EVALSITE_TEST_TOKEN", "abc")
    report = graded(coded(f"{start}\n{PLAIN_CODE}"), rerun)
    assert reliability(report) == "PARTIALLY_RELIABLE"
    assert said in faults(report) and "evalsite-" not in faults(report)


def test_claimed_results_are_withheld():
    peeks = PLAIN_CODE + "import os\nfor name in os.listdir():\n    name.endswith('son') and print(open(name).read())"
    assert reliability(graded(coded(peeks) | {"results.json": results(Pearson_r=0.4321)}, Rerun())) == "UNRELIABLE"


def test_children_are_ended(tmp_path):
    lock = tmp_path / "lock"
    start = f"import fcntl, os, time\nheld = open({str(lock)!r}, 'w')\nfcntl.flock(held, fcntl.LOCK_EX)\n"
    graded(coded(start + "if not os.fork():\n    time.sleep(60)\n" + PLAIN_CODE), Rerun())
    assert lock.exists()
    with FileLock(lock, timeout=10) as held:
        assert held.is_locked


def test_nothing_runs_unasked_and_the_folder_is_untouched(tmp_path):
    study, mark = tmp_path / "study", tmp_path / "ran"
    study.mkdir()
    files = coded(WRITES + f"open({str(mark)!r}, 'w')")
    for name, text in files.items():
        (study / name).write_text(text)
    examine(DiskFolder(study))
    assert not mark.exists()
    assert examine(DiskFolder(study), Rerun()).evidence == examine(DiskFolder(study), Rerun()).evidence
    assert mark.exists()
    assert {path.name: path.read_text() for path in study.iterdir()} == files


def test_an_interpreter_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no Python interpreter"):
        graded(PLAIN, Rerun(python=str(tmp_path / "python")))
