"""Each contract that `make check` keeps can be broken, even by an import inside a function."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import ROOT


@pytest.mark.parametrize(
    ("file", "module", "contract"),
    [
        ("evaluations/jobs/locks.py", "dashboards.queries.filters", "The site is over the dashboards"),
        ("evaluations/text/phrasing.py", "django.conf", "Reading, judging and statistics need no Django"),
        ("evaluations/writers/parts.py", "evaluations.judges.rules", "Evaluations rest on readers"),
        ("evaluations/evaluators/sprint/words.py", "evaluations.evaluators.skill.terms", "No evaluator imports"),
        ("evaluations/readers/phrases.py", "evaluations.readers.fields.scores", "No cycles"),
    ],
)
def test_a_late_import_the_wrong_way_breaks_its_contract(tmp_path, file, module, contract):
    for package in ("evalsite", "evaluations", "dashboards"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / file).open("a") as stream:
        stream.write(f"\n\ndef late():\n    import {module}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    [line] = [line for line in done.stdout.splitlines() if "BROKEN" in line]
    assert (done.returncode, line.startswith(contract)) == (1, True)


def test_no_package_has_more_than_eight_loose_modules():
    crowded = []
    for top in ("evalsite", "evaluations", "dashboards"):
        for marker in (ROOT / top).rglob("__init__.py"):
            modules = set(marker.parent.glob("*.py")) - {marker}
            # Django finds migrations and commands only where they are.
            if len(modules) > 8 and marker.parent.name not in ("migrations", "commands"):
                crowded.append(marker.parent)
    assert crowded == []
