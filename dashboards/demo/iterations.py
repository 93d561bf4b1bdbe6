"""Writes three iterations of synthetic results for one of the demo's skills, as skill-creator lays them out."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

SKILL = "csv-cleanup"
_CHECKS = ("Keeps every data row", "Writes dates as ISO 8601", "Lists what it changed", "Leaves the input untouched")
# For each case, the iteration from which each check passes with the skill. 0 passes even without it, and 4 never.
_CASES = {
    "mixed-date-formats": (0, 2, 1, 0),
    "semicolon-export": (1, 1, 1, 0),
    "title-above-header": (3, 0, 1, 1),
    "duplicate-rows": (0, 0, 2, 1),
    "empty-last-columns": (1, 2, 1, 0),
    "two-digit-years": (0, 4, 3, 1),
}


def write(root: Path, start: datetime) -> Path:
    workspace, chance = root / f"{SKILL}-workspace", Random(3)
    for number in (1, 2, 3):
        folder = workspace / f"iteration-{number}"
        for case, passes_from in _CASES.items():
            _write(folder / case / "eval_metadata.json", {"prompt": f"Synthetic request: clean {case}.csv."})
            for arm, reached, tokens in (("with_skill", number, 26_000), ("without_skill", 0, 19_000)):
                listed = []
                for text, since in zip(_CHECKS, passes_from, strict=True):
                    seen = "does this" if since <= reached else "does not do this"
                    listed.append(
                        {"text": text, "passed": since <= reached, "evidence": f"The synthetic output {seen}."}
                    )
                _write(folder / case / arm / "grading.json", {"expectations": listed})
                used = round(tokens * chance.uniform(0.85, 1.15))
                _write(folder / case / arm / "timing.json", {"total_tokens": used, "duration_ms": 2 * used})
        at = start + timedelta(days=35 * number - 24)
        _write(folder / "benchmark.json", {"metadata": {"skill_name": SKILL, "timestamp": at.isoformat()}})
    return workspace


def _write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2), "utf-8")
