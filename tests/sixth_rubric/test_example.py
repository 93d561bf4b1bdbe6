import os
import shutil
import subprocess
import sys

from tests.processes import ROOT
from tests.sixth_rubric import example


def test_the_tutorial_adds_a_rubric_that_works_everywhere(tmp_path):
    for name in ("evalsite", "evaluations", "dashboards", "templates", "static", "docs", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    example.apply_to(tmp_path)
    # Another process, because it must import the changed copy.
    command = [sys.executable, "-m", "pytest", "--tb=short", "--basetemp=tmp", "tests/sixth_rubric/checks.py"]
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    done = subprocess.run(
        command, cwd=tmp_path, env=inherited | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
