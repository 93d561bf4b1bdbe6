import re
from decimal import Decimal

import pytest

from evaluations.core.errors import NotAReport
from tests import samples
from tests.reading.reports import SKILL, changed, codes, outcomes, read, refusal, values

TABLE = SKILL[SKILL.index("| Criteria") :]


def test_clean():
    report = read(SKILL)
    assert (report.name, report.details, str(report.date.date())) == ("tidy", {"path": "/x/skills/tidy"}, "2026-02-13")
    assert (values(report), report.overall, report.band) == ([8, 2, 7, 7, 6, 8, 6, 7, 9], Decimal("7.3"), "PASS")
    assert codes(report) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Quality Gates", "Reinforcing Quality Gates"),
        ("Direct and Clear", "Direct & Clear"),
        ("Token Efficiency", "Token efficiency (lower is better)"),
        ("Skill Evaluation: tidy", "Skill Evaluation Report – tidy"),
        ("Date: 2026-02-13", "**Date:** 13 February 2026"),
        ("Overall: 7.3/10 | PASS", "**Overall: 7.3/10 | ✅ Passed**"),
        ("Overall: 7.3/10 | PASS", "Overall: PASS (7.3/10)"),
        ("Overall: 7.3/10 | PASS", "Overall: 7.3/10 (mean of nine)\nResult: PASS"),
        ("\nOverall: 7.3/10 | PASS", "| **Overall** | 7.3/10 | PASS | |"),
        ("\nOverall:", "Overall:"),
        ("|", "│"),
    ],
)
def test_loose(old, new):
    assert read(changed(SKILL, old, new)) == read(SKILL)


@pytest.mark.parametrize("evidence", ["Runs `a | b`.", "Runs a | b.", "One ` only"])
def test_pipes_in_evidence(evidence):
    assert {score.evidence for score in read(changed(SKILL, "Step 2.", evidence)).scores.values()} == {evidence}


def test_evidence_wrapped_by_a_terminal():
    text = changed(SKILL, "| Token", "| | | | And step 3. |\n| Token")
    assert read(text).scores["direct_and_clear"].evidence == "Step 2. And step 3."


def test_scores_as_a_list():
    text = re.sub(r"\| (.*) \| (\d/10) \| \| (.*) \|", r"- **\1**: \2 — \3", SKILL)
    assert read(re.sub(r"(?m)^\|.*\n", "", text)) == read(SKILL)


def test_a_ranking_is_no_run():
    ranking = (
        "# Skill Evaluation Summary\n\n| Rank | Skill | Overall | Result |\n|--|--|--|--|\n| 1 | tidy | 7 | PASS |\n"
    )
    assert [r.name for r in outcomes(SKILL + samples.skill_report("sort") + "\n" + ranking)] == ["tidy", "sort"]


@pytest.mark.parametrize("heading", ["## {}", "## Skill: {}", "## Skill Evaluation: {}"])
def test_skills_under_one_title_share_its_date(heading):
    parts = "".join(f"{heading.format(name)}\n\n{TABLE}\n" for name in ("tidy", "sort"))
    found = outcomes(f"# Skill Evaluation Report\nDate: 2026-02-13\n\n{parts}")
    assert [(r.name, r.date.day, r.band) for r in found] == [("tidy", 13, "PASS"), ("sort", 13, "PASS")]


def test_a_missing_row_is_unscored():
    assert read(re.sub(r"\| Determinism.*\n", "", SKILL)).value("determinism") is None


def test_another_tools_report():
    refused = refusal("# Skill Evaluation: tidy\n\n| Category | Score |\n|--|--|\n| Charm | 3 |\n\nDone.\n")
    assert isinstance(refused, NotAReport) and "another tool" in refused.cause
