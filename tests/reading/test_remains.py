"""A report that was begun is a run or a problem, wherever it is cut."""

import random

import pytest

from evaluations.core.errors import NotAReport, Refusal
from evaluations.readers import read_reports
from tests import samples
from tests.reading.reports import CLEAN, CRITIC, NARRATIVE, REFLECTION, SKILL, changed, outcomes, read

# The words by which each report is first known.
OPENINGS = {
    "reflection": '"directory"',
    "narrative": "# Session Reflection",
    "skill": "# Skill Evaluation",
    "result": '"ACCEPT_AND_PROCEED"',
    "summary": "Verdict: CONDITIONAL",
    "critic": "OUTPUT CRITIC",
    "re-evaluation": "RE-EVALUATION",
    "sprint": "EVALUATOR_REJECTED",
}


def noticed(text):
    """Return the runs and problems that a search would find in the text."""
    return [outcome for outcome in read_reports(text.encode()) if not isinstance(outcome, NotAReport)]


def cuts(name):
    text, opening = CLEAN[name], OPENINGS[name]
    first = text.index(opening) + len(opening)
    line_ends = [place + 1 for place in range(first, len(text)) if text[place] == "\n"]
    anywhere = random.Random(7).choices(range(first, len(text)), k=60)
    return [text[:end] for end in sorted({*range(first, first + 30), *line_ends, *anywhere})]


@pytest.mark.parametrize("name", CLEAN)
def test_no_cut_is_passed_over(name):
    assert [cut for cut in cuts(name) if len(noticed(cut)) != 1] == []


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("first", [SKILL, samples.critic_report(), samples.sprint_verdict()], ids=range(3))
def test_no_cut_is_passed_over_after_a_whole_report(name, first):
    assert [cut for cut in cuts(name) if len(noticed(f"{first}\n{cut}")) < 2] == []


@pytest.mark.parametrize("text", [SKILL, NARRATIVE, CRITIC], ids=range(3))
def test_a_report_cut_at_its_tables_header_before_a_whole_one(text):
    cut, whole = noticed(text[: text.index("|---")] + "\n" + text)
    assert (type(cut), whole) == (Refusal, read(text))


def test_a_search_that_meets_a_cut_report_fails_the_gate(ingest, cli):
    ingest({"a/eval-report.md": SKILL, "b/eval-report.md": SKILL[: SKILL.index("| Direct")]})
    gate = cli("gate")
    assert gate.status != 0 and "b/eval-report.md" in gate.out


def test_a_rejection_on_other_criteria_is_a_problem():
    text = "OUTPUT CRITIC\nDecision : REJECT\n\n| Criterion | Score |\n|--|--|\n| Charm | 3 |\n| Wit | 2 |\n"
    (problem,) = noticed(text)
    assert "other criteria" in problem.cause


@pytest.mark.parametrize(
    "text",
    [
        "# Skill Evaluation: tidy\n\n| Area | Points |\n|--|--|\n| Charm | 3 |\n| Wit | 4 |\n",
        "# Skill Evaluation: tidy\n\n- Charm: 13/20\n- Wit: 4/15\n",
        "# Handbook\n\n## Skill evaluation\n\nWe grade each skill once a month.\n",
        "# Plan\n\n## Re-evaluation\n\nLook at the vendors again in spring.\n",
        "build ok\nRe-evaluation: not needed\n",
        "Review of the lease\n\nVerdict: CONDITIONAL\n",
    ],
)
def test_other_texts_with_our_words_are_passed_over(text):
    assert noticed(text) == []


@pytest.mark.parametrize(
    ("around", "text"),
    [
        ("# Output Critic Report\n\n{}", CRITIC),
        ("# Session Reflection: kelp\n\n{}", REFLECTION),
        ("{}\n# Skill Evaluation Summary\n\n1. tidy\n", SKILL),
        ("{}\nVerdict: ACCEPT_AND_PROCEED\n", CLEAN["result"]),
    ],
    ids=range(4),
)
def test_a_cover_or_a_recap_is_no_cut_report(around, text):
    assert noticed(around.replace("{}", text)) == [read(text)]


@pytest.mark.parametrize("text", [SKILL, NARRATIVE, CRITIC], ids=range(3))
def test_a_table_with_no_known_title_above_a_titled_report(text):
    untitled = "My notes\n" + text.partition("\n")[2]
    problem, report = outcomes(changed(untitled, "| 8/10", "| 1/10") + "\n" + text)
    assert (type(problem), "no title" in problem.cause, report) == (Refusal, True, read(text))
    assert outcomes(f"{untitled}\n{text}") == [read(text)]
