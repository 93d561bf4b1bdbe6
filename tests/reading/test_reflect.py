"""reflection.json and the narrative."""

import json
import re
from decimal import Decimal

import pytest

from evaluations.core.report import Bug, Recommendation
from tests import samples
from tests.reading.reports import NARRATIVE, NARRATIVE_TOP, REFLECTION, changed, codes, outcomes, read, refusal, values


@pytest.mark.parametrize("text", [REFLECTION, NARRATIVE], ids=["json", "narrative"])
def test_clean(text):
    report = read(text)
    assert (report.name, values(report)) == ("kelp", [8, 7, 6, 8, 9, 4])
    assert (report.overall, report.band, codes(report)) == (Decimal("7.2"), "Good", [])
    assert report.bugs == (Bug("Two notes are empty.", "wc notes/*", "pipeline_bug"),)
    assert [(r.title, r.file) for r in report.recommendations] == [("Retry the cafe search", "agents/reader.md")]


def test_metrics_have_one_name_and_unknown_ones_are_kept():
    stated = {"searches_zero_result": "2", "providers_used": ["a"], "report_citation_count": "1,204", "Mood": "ok"}
    assert read(samples.reflection(metrics=stated)).metrics == {
        "searches_zero_ingested": 2,
        "search_providers": ["a"],
        "report_citation_instances": 1204,
        "Mood": "ok",
    }


@pytest.mark.parametrize("empty", [None, [], "none", ["N/A"], [{"description": "None observed."}], [{"title": ""}]])
def test_empty_sections(empty):
    report = read(samples.reflection(bugs=empty, recommendations=empty, metrics=None))
    assert (report.bugs, report.recommendations, report.metrics) == ((), (), {})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"score"', '"points"', "points"),
        ('"score": 4', '"score": 4, "max": 5', "out of 10"),
        ('"Coverage"', '"How well did it cover all of the questions?"', "not a criterion"),
        ('"Coverage"', '"Infrastructure"', "scored twice"),
    ],
)
def test_scores_that_would_be_misread_are_refused(old, new, cause):
    assert cause in refusal(changed(REFLECTION, old, new)).cause


def test_a_refusal_in_a_list_has_its_own_line():
    text = json.dumps([json.loads(REFLECTION), json.loads(changed(REFLECTION, '"score": 9', '"score": 90'))], indent=1)
    assert '"score": 90' in text.split("\n")[outcomes(text)[1].line - 1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Session Reflection: kelp", "# 🔎 SESSION REFLECTION — `kelp`"),
        ("## Overall Score: 7.2/10 — Good", "## Overall Score\n\n**7.2 / 10** (Good)"),
        ("## Overall Score: 7.2/10 — Good", "**Overall score — 7,2/10** 🟢 good"),
        ("— Good\n", "— Good\n\n| Band | Range |\n|--|--|\n| Poor | 2 to 4 |\n"),
        ("Key Evidence", "What I saw"),
        ("| Coverage | 25% | 6/10 |", "\n| **3. coverage** |   0.25 | 6 |"),
        ("| Coverage | 25% |", "| Coverage (25%) | - |"),
        ("## Bugs & Infrastructure Issues", "## 🐛 Bugs / Infrastructure Issues (1)"),
        ("## Recommendations", "## Top 3 Recommendations"),
        ("1. **Retry the cafe search**\n   -", "### 1. Retry the cafe search\n   -"),
        ("1. **Retry the cafe search**\n   -", "**1. Retry the cafe search**\n   -"),
    ],
)
def test_loose_narrative(old, new):
    assert read(changed(NARRATIVE, old, new).replace("| - |", "| 25% |")) == read(NARRATIVE)


def test_rows_and_columns_in_any_order():
    swapped = re.sub(r"(?m)^\|([^|]*)\|([^|]*)\|([^|]*)\|([^|]*)\|$", r"|\4|\3|\1|\2|", NARRATIVE).split("\n")
    swapped[13:19] = reversed(swapped[13:19])
    assert read("\n".join(swapped)) == read(NARRATIVE)


def test_a_weight_beside_its_label():
    text = re.sub(r" \| (\d+%)", r" (\1)", changed(NARRATIVE, "| Weight ", ""))
    assert read(text).scores == read(NARRATIVE).scores


def test_another_scale_in_the_heading_is_refused():
    assert "out of 10" in refusal(changed(NARRATIVE, "| Score |", "| Score (/20) |")).cause


@pytest.mark.parametrize(
    "section",
    [
        "I saw two:\n\n- Notes empty\n- Index stale\n\nNeither changed the report.",
        "1. Notes empty\n   - Classification: one-off\n2. Index stale",
        "- **What happened:** Notes empty\n- **Repro:** ls\n\n- **What happened:** Index stale",
        "### Bug 1: Notes empty\nReproduction:\n```\n# list them\nls\n```\n\n---\n\n### Bug 2: Index stale",
        "**Bug 1: Notes empty**\n- Reproduction: ls\n- Seen: twice\n\n**Bug 2: Index stale**",
        "### Pipeline bugs\n- Notes empty\n- Index stale\n\n### Session-specific\n- None",
        "| # | Classification | Bug |\n|--|--|--|\n| 1 | pipeline | Notes empty |\n| 2 | pipeline | Index stale |",
        "Notes\nempty\n\nIndex stale",
        "• Notes empty\n• Index stale",
    ],
)
def test_bug_layouts(section):
    bugs = read(f"{NARRATIVE_TOP}## Bugs & Tool Issues\n\n{section}\n").bugs
    assert [bug.description for bug in bugs] == ["Notes empty", "Index stale"]


@pytest.mark.parametrize(
    ("section", "count"),
    [
        ("- None.", 0),
        ("No bugs found. The database and the files agree.\n\nAll 31 sources have metadata.", 0),
        ("✅ **No infrastructure issues were observed in this session** — a clean run.", 0),
        ("_None observed._", 0),
        ("- None of the notes was written.", 1),
        ("- No bugs in search, but the downloader crashed.", 1),
        ("- No content file for five sources.", 1),
    ],
)
def test_saying_there_are_no_bugs(section, count):
    assert len(read(f"{NARRATIVE_TOP}## Bugs\n\n{section}\n").bugs) == count


def test_recommendations_in_a_table():
    table = "| # | Recommendation | File |\n|--|--|--|\n| 1 | Retry once | `a.md` |\n"
    assert read(f"{NARRATIVE_TOP}## Recommendations\n\n{table}").recommendations == (
        Recommendation("Retry once", "a.md"),
    )


def test_findings_by_criterion():
    report = read(f"{NARRATIVE_TOP}## Detailed Findings\n\n### 3. Coverage (6/10)\n- Score: thin on cost\n")
    assert report.details["findings"] == [{"criterion": "Coverage", "finding": "Score: thin on cost"}]
