"""Reading many reports in a second process gives what reading them in turn gives."""

import json
import os
import subprocess
import sys

import pytest

from evaluations.ingest.discovery import reports
from evaluations.ingest.discovery.discover import Search
from evaluations.ingest.second_core import map_ahead
from evaluations.management import advice
from tests import samples
from tests.loop.helpers import runs

RUBRIC = "rubric: support\ntitle: Support\ncriteria:\n  - {name: Correctness}\nbands: {SEND: 5, REWRITE: 0}\n"


def found_in(folder):
    items = Search().paths([folder])
    return [
        (
            item.path,
            item.problems,
            item.notes,
            [(run.report, run.digest, run.name, run.file.read()) for run in item.runs],
        )
        for item in items
    ]


def test_a_folder_of_mixed_files_reads_the_same(tmp_path, monkeypatch):
    files = runs([7] * 120)
    files |= {"050-cut.json": files["050.json"][:300], "060-large.json": files["060.json"] + " " * 70_000}
    files |= {"070-other.json": "{}", "zz/support.rubric.yaml": RUBRIC}
    files |= {"080-own.json": json.dumps({"rubric": "support", "scores": {"Correctness": 9}})}
    samples.write(tmp_path, files)
    in_turn, calls = found_in(tmp_path), []
    monkeypatch.setattr(reports, "_MANY_FILES", 100)
    monkeypatch.setattr(reports, "map_ahead", lambda *given: calls.append(given) or map_ahead(*given))
    assert found_in(tmp_path) == in_turn
    assert len(calls) == 1
    assert sum(len(found) for *_, found in in_turn) == 122
    assert [path[-12:] for path, problems, *_ in in_turn if problems] == ["050-cut.json"]


def test_the_work_is_done_in_order_by_another_process():
    results = list(map_ahead(lambda number: (number, os.getpid()), range(700)))
    assert [number for number, _ in results] == list(range(700))
    assert os.getpid() not in {pid for _, pid in results}


def test_a_helper_that_dies_is_an_error_and_the_next_upload_gets_another():
    with pytest.raises(OSError, match="was stopped") as caught:
        list(map_ahead(os._exit, [1]))
    assert advice.on_storage(caught.value).endswith("free memory, and try again.")
    assert list(map_ahead(abs, [-1])) == [1]


@pytest.mark.skipif(os.name != "posix", reason="It sends SIGKILL.")
def test_a_script_is_not_run_again_and_leaves_no_process_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from evaluations.ingest.second_core import map_ahead\n"
        "print('begun', flush=True)\n"
        "for _ in map_ahead(bytes, [100_000] * 1000):\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    # Its helpers share its output, so this returns only once they have all ended.
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stdout) == (-9, "begun\n")
