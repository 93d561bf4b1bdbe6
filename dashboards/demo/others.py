"""Writes the demo's skill repo, and reports under the other rubrics."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from evaluations.core.report import Recommendation, Report, Score
from evaluations.rubrics import BUILT_IN
from evaluations.rubrics.critic import RE_EVALUATION
from evaluations.writers import critic, result, skill, sprint

_SKILLS = {"release-notes": 6.4, "csv-cleanup": 4.6, "db-migrations": 6.9, "incident-summary": 5.4, "api-docs": 3.8}
_STEPS = (
    "Read the input and list what must change.",
    "Write the result to `out/`, replacing an earlier one.",
    "Run the checks. Do not continue until they pass.",
    "Never invent a value; if one is missing, stop and say so.",
    "If a step fails, retry once, then restore the earlier files and tell the user.",
    "Save the commands' output to `out/run.log`.",
)


def write(root: Path, start: datetime, chance: Random) -> Iterator[tuple[Path, dict[str, str]]]:
    for version in range(3):
        folder = root / f"skills-v{version + 1}"
        _write_skills(folder, version, start + timedelta(days=10 + 35 * version), chance)
        yield folder, {"prompt_version": f"v{version + 1}", "grader": "demo-grader-b"}
    folder = root / "reports"
    folder.mkdir()
    for number in range(6):
        at = start + timedelta(days=8 + 14 * number)
        (folder / f"result-{number}.json").write_text(result.write_json(_result(number, at, chance)), "utf-8")
        (folder / f"critic-{number}.md").write_text("\n".join(map(critic.write, _critic(number, at, chance))), "utf-8")
        (folder / f"sprint-{number}.log").write_text("\n".join(map(sprint.write, _sprint(number, at))), "utf-8")
    yield folder, {"grader": "demo-grader-a"}


def _graded(rubric: str, values: Sequence[float], variant: str = "", **fields: Any) -> Report:
    criteria = BUILT_IN[rubric].criteria_of(variant)
    scores = {
        c.key: Score(float(min(10, max(0, round(value)))), f"Synthetic evidence on {c.label.lower()}.")
        for c, value in zip(criteria, values, strict=True)
    }
    report = Report(rubric, scores, variant=variant, **fields)
    grade = BUILT_IN[rubric].grade(report)
    return replace(report, overall=Decimal(str(grade.overall)), band=grade.band)


def _write_skills(folder: Path, version: int, at: datetime, chance: Random) -> None:
    reports = []
    for name, level in _SKILLS.items():
        path = folder / "skills" / name / "SKILL.md"
        path.parent.mkdir(parents=True)
        steps = "".join(f"{n}. {step}\n" for n, step in enumerate(_STEPS[: int(level / 2) + version], 1))
        description = "" if name == "api-docs" else f"description: A synthetic skill for {name.replace('-', ' ')}.\n"
        path.write_text(
            f"---\nname: {name}\n{description}---\n\n# {name}\n\nThis skill is synthetic.\n\n{steps}", "utf-8"
        )
        os.utime(path, (at.timestamp(), at.timestamp()))
        values = [level + 0.8 * version + chance.gauss(0, 0.7) for _ in range(9)]
        values[1] = 10 - values[1]
        reports.append(_graded("skill", values, name=name, date=at, details={"path": f"skills/{name}"}))
    (folder / "eval-report.md").write_text(skill.write_all(reports), "utf-8")


def _result(number: int, at: datetime, chance: Random) -> Report:
    risks = ("Assumptions were not tested", "Two blank rows were dropped", "No confounder was considered")
    details = {
        "source_reliability": "PARTIALLY_RELIABLE" if number == 1 else "RELIABLE",
        "risks": [{"item": item, "severity": "MEDIUM"} for item in risks[: max(3 - number, 1)]],
        "limitations": ["The data are synthetic."],
    }
    advice = (Recommendation("Test the model's assumptions before reporting it"),) * (number < 3)
    values = [6.2 + 0.45 * number + chance.gauss(0, 0.6) for _ in range(6)]
    return _graded("result", values, name="churn-analysis", date=at, details=details, recommendations=advice)


def _critic(number: int, at: datetime, chance: Random) -> Iterator[Report]:
    variant, name = (("code", "importer.py"), ("plan", "migration-plan.md"), ("report", "summary.md"))[number % 3]
    details = {
        "type": variant.title(),
        "strengths": ["Short and well named"],
        "weaknesses": ["The empty case is missing"],
    }
    values = [5.2 + 0.6 * number + chance.gauss(0, 0.8) for _ in range(5)]
    report = _graded("critic", values, variant, name=name, date=at, details=details)
    yield replace(report, recommendations=(Recommendation("Cover the empty case"),) * (report.band != "ACCEPT"))
    if report.band != "ACCEPT":
        later = {
            "date": at + timedelta(hours=3),
            "previous_overall": float(report.overall or 0),
            "overall": Decimal("8.2"),
        }
        yield Report("critic", name=name, variant=RE_EVALUATION, details={"improved": "The empty case"}, **later)  # type: ignore[arg-type]


def _sprint(number: int, at: datetime) -> Iterator[Report]:
    story = f"DEMO-{101 + number}"
    if number % 2 == 0:
        failure = {"criterion": "functional", "description": "The saved note is gone after a reload."}
        details = {"iteration": 1, "failures": [failure | {"evidence": "Save a note, then reload."}]}
        yield _graded("sprint", (0, 10, 10, 10), name=story, date=at, details=details)
    proof = {"screenshots": ["step-1.png"]} if number != 3 else {}
    yield _graded(
        "sprint", (10,) * 4, name=story, date=at + timedelta(hours=2), details={"notes": "Synthetic.", **proof}
    )
