"""One clean report in each format, and short ways to read them."""

from evaluations.core.errors import Refusal
from evaluations.core.report import Report
from evaluations.readers import read_reports, why_no_report
from evaluations.rubrics import BUILT_IN
from tests import samples

REFLECTION = samples.reflection(
    date="2026-02-13",
    overall_score=7.2,
    overall_band="Good",
    metrics={"sources_total": 31},
    bugs=[{"description": "Two notes are empty.", "reproduction": "wc notes/*", "classification": "pipeline_bug"}],
    recommendations=[{"title": "Retry the cafe search", "file": "agents/reader.md"}],
)

NARRATIVE_TOP = """\
# Session Reflection: kelp

## Session Context
- **Domain:** Ecology
- **Scale:** large (31 sources)
- **Access constraints:** none

## Overall Score: 7.2/10 — Good

## Dimension Scores

| Dimension | Weight | Score | Key Evidence |
|---|---|---|---|
| Search Strategy | 20% | 8/10 | Four providers. |
| Source Quality | 20% | 7/10 | Mostly reviews. |
| Coverage | 25% | 6/10 | One thin question. |
| Report Quality | 20% | 8/10 | Well cited. |
| Process Efficiency | 10% | 9/10 | No idle searches. |
| Infrastructure | 5% | 4/10 | Empty notes. |

"""
NARRATIVE = f"""{NARRATIVE_TOP}\
## Bugs & Infrastructure Issues

- Two notes are empty. Reproduction: `wc notes/*`. Classification: pipeline bug.

## Recommendations

1. **Retry the cafe search**
   - **File:** `agents/reader.md`
   - **Metric to watch:** notes_on_disk
"""

SKILL = samples.skill_report(date="2026-02-13") + "\nOverall: 7.3/10 | PASS\n"

RESULT = samples.result_report(risk_items=[{"item": "Small sample", "severity": "M"}], limitations=["One cafe"])

SUMMARY_TOP = """\
Verdict: CONDITIONAL
Quality Rating: ACCEPTABLE
Source Reliability: RELIABLE

Dimension Scores: Accuracy 8, Completeness 7, Robustness 6,
  Relevance 9, Methodology 7, Critical Reflection 6

"""
SUMMARY = f"""{SUMMARY_TOP}\
RISK Items:
  - Sample size: HIGH (one cafe)

Revision Guidance:
  1. Add a second site
"""

CRITIC_TOP = """\
OUTPUT CRITIC
Type     : Code
Decision : CONDITIONAL
Score    : 7.2/10

## Criterion Scores
| Criterion | Score | Note |
|---|---|---|
| Correctness | 8/10 | Parses every sample |
| Readability | 7/10 | Long functions |
| Security | 8/10 | Input is escaped |
| Performance | 6/10 | Reads twice |
| Testability | 6/10 | Global state |

"""
CRITIC = f"""{CRITIC_TOP}\
## Weaknesses
- The cafe list is read twice

## Improvement Suggestions
1. Read it once
"""

RE_EVALUATION = samples.re_evaluation()
SPRINT = samples.sprint_verdict("REJECTED", fix_required="Move the cafe menu.")

CLEAN = {
    "reflection": REFLECTION,
    "narrative": NARRATIVE,
    "skill": SKILL,
    "result": RESULT,
    "summary": SUMMARY,
    "critic": CRITIC,
    "re-evaluation": RE_EVALUATION,
    "sprint": SPRINT,
}


def outcomes(content):
    data = content.encode() if isinstance(content, str) else content
    return read_reports(data) or [why_no_report(data)]


def read(content):
    found = outcomes(content)
    assert [type(outcome) for outcome in found] == [Report], found
    return found[0]


def refusal(content):
    found = outcomes(content)
    assert len(found) == 1 and isinstance(found[0], Refusal), found
    return found[0]


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


def values(report):
    return [score.value for score in report.scores.values()]


def grade(report, measured=None):
    return BUILT_IN[report.rubric].grade(report, measured)


def codes(report, measured=None):
    return [finding.code for finding in grade(report, measured).audit]
