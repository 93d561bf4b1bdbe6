"""How well reworded bugs are grouped: by the rules alone, and then by the configured model, if there is one.

The file has a JSON object on each line, with a bug's `description`, perhaps its `reproduction`, and the `group` of
the reports that are truly one fault. Each line is stored as a reflection of its own, in a seeded random order.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Hashable, Sequence
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from typing import Any

from benchmarks import tables

_CRITERIA = ("Search Strategy", "Source Quality", "Coverage", "Report Quality", "Process Efficiency", "Infrastructure")


def pairwise(truth: Sequence[Hashable], found: Sequence[Hashable]) -> dict[str, int]:
    """Count the pairs that are truly one, and those that were put together rightly and wrongly."""
    counts = {"true": 0, "right": 0, "wrong": 0}
    for one, other in combinations(range(len(truth)), 2):
        is_same = truth[one] == truth[other]
        counts["true"] += is_same
        counts["right" if is_same else "wrong"] += found[one] == found[other]
    return counts


def _row(name: str, counts: dict[str, int]) -> list[str]:
    joined = counts["right"] + counts["wrong"]
    precision = f"{counts['right'] / joined:.2f}" if joined else "–"
    recall = f"{counts['right'] / counts['true']:.2f}" if counts["true"] else "–"
    return [name, f"{counts['right']} of {counts['true']}", str(counts["wrong"]), precision, recall]


def _read(path: Path) -> list[dict[str, Any]]:
    bugs = []
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        try:
            bug = json.loads(line) if line.strip() else None
            if bug is not None:
                texts = {"description": bug["description"].strip(), "reproduction": bug.get("reproduction") or ""}
                bugs.append({"group": str(bug["group"]), **texts})
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ValueError(f"line {number} is not an object with a description and a group") from None
    if len(bugs) < 2 or not all(bug["description"] for bug in bugs):
        raise ValueError("it needs two or more bugs, each with a description")
    random.Random(1).shuffle(bugs)  # A file is often sorted by group, which would help a model.
    return bugs


def _store(bugs: list[dict[str, Any]], folder: Path) -> None:
    from django.core.management import call_command

    folder.mkdir()
    for number, bug in enumerate(bugs):
        report = {
            "session": {"directory": f"{number:06}"},
            "date": (date(2000, 1, 1) + timedelta(days=number)).isoformat(),
            "dimensions": [{"name": name, "score": 7, "justification": "Synthetic."} for name in _CRITERIA],
            "bugs": [{"description": bug["description"], "reproduction": bug["reproduction"]}],
        }
        (folder / f"{number:06}.json").write_text(json.dumps(report))
    with Path(os.devnull).open("w") as nowhere:
        call_command("ingest", folder, stdout=nowhere)


def _measure(bugs: list[dict[str, Any]]) -> None:
    from dashboards.models import Occurrence
    from dashboards.services.actions import model_grouping
    from dashboards.topics.problems.membership import Membership
    from evaluations.judges.model import Config
    from evaluations.models import Project

    project, truth = Project.objects.get(), [bug["group"] for bug in bugs]

    def rows(stage: str) -> list[list[str]]:
        topics = list(Occurrence.objects.order_by("run__name").values_list("wording__topic", flat=True))
        keys = Membership(project).keys
        return [
            _row(f"{stage}: one bug", pairwise(truth, topics)),
            _row(f"{stage}: one problem", pairwise(truth, [keys[pk] for pk in topics])),
        ]

    results = rows("No model")
    if config := Config.from_environment():
        started = time.monotonic()
        print(f"{model_grouping.group(project, len(bugs))} It took {time.monotonic() - started:,.0f} s.")
        results += rows(config.name)
    else:
        print("No model is configured, so only the rules are measured.")
    print(f"{len(bugs):,} reports of {len(set(truth)):,} faults.")
    tables.head("Pairs that became", "Right", "Wrong", "Precision", "Recall")
    for cells in results:
        tables.row(*cells)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks grouping", description=__doc__)
    parser.add_argument("file", type=Path, help="the labelled bugs, as JSON Lines")
    path = parser.parse_args(arguments).file
    try:
        bugs = _read(path)
    except (OSError, ValueError) as error:
        parser.error(f"{path}: {error}.")
    with tempfile.TemporaryDirectory(prefix="evalsite-bench-") as scratch:
        import django

        from evaluations.core.errors import Refusal

        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "EVALSITE_STORAGE", "EVALSITE_STORAGE_OPTIONS"):
            os.environ.pop(name, None)
        os.environ.update(EVALSITE_HOME=scratch, DJANGO_SETTINGS_MODULE="evalsite.settings")
        django.setup()
        _store(bugs, Path(scratch, "reports"))
        try:
            _measure(bugs)
        except Refusal as refusal:
            parser.exit(2, f"{refusal}\n")
