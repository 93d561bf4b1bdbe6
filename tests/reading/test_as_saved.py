"""What every format tolerates, and what every format refuses."""

import re

import pytest

from evaluations.core.errors import BlankTemplate, LimitExceeded, NotAReport
from evaluations.text.words import count_spaced_words
from tests import samples
from tests.reading.reports import CLEAN, CRITIC, NARRATIVE, SKILL, SUMMARY, changed, outcomes, read, refusal

every_format = pytest.mark.parametrize("name", CLEAN)
SIGN_OFF = "Let me know if you want more detail:\n- a longer table\n- a chart\n"
WRAPPINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line break": lambda text: text.rstrip(),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: re.sub(r"(?m)^", "    ", text),
    "fence": lambda text: f"```\n{text}\n```\n",
    "fence and chatter": lambda text: f"Sure {{as asked}}:\n\n```text\n{text}\n```\n\nIt was a close call.\n\n- One\n",
    "sign-off": lambda text: f"Here it is.\n\n{text}\n\n{SIGN_OFF}",
    "sign-off with no gap": lambda text: f"{text.rstrip()}\n{SIGN_OFF}",
    "rule and chatter": lambda text: f"{text}\n\n---\n\nThat took a while. Next:\n\n1. Lunch\n",
    "after a long log": lambda text: "compiling\n\n" * 495 + text,
    "in a long fence": lambda text: "```\n" + "compiling\n" * 1200 + f"\n{text}\n```\n",
}


@every_format
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(name, encoding):
    text = CLEAN[name].replace("cafe", "café")
    assert read(text.encode(encoding)) == read(text)


@every_format
def test_text_copied_from_a_page(name):
    assert read(CLEAN[name].replace("cafe", "cafe\u0301").replace(" ", "\u00a0")) == read(
        CLEAN[name].replace("cafe", "café")
    )


@every_format
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrappings(name, wrapping):
    assert read(WRAPPINGS[wrapping](CLEAN[name])) == read(CLEAN[name])


@every_format
def test_several_in_one_file(name):
    assert outcomes("\n\n".join([CLEAN[name]] * 3)) == [read(CLEAN[name])] * 3


def test_all_formats_in_one_file():
    assert outcomes("\n\n".join(CLEAN.values())) == [read(text) for text in CLEAN.values()]


def test_lines_are_counted_through_a_long_file():
    found = outcomes(SKILL * 150)
    assert [report.line for report in found] == [1 + n * SKILL.count("\n") for n in range(150)]


@pytest.mark.parametrize("name", ["reflection", "result", "sprint"])
def test_json_cut_anywhere_is_refused(name):
    text = CLEAN[name].rstrip()
    for end in range(25, len(text), 7):
        assert "cut off" in refusal(text[:end]).cause, text[:end]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (NARRATIVE, "Well cited. |\n"),
        (NARRATIVE, "| Infra"),
        (NARRATIVE, "4/10 | Empty no"),
        (NARRATIVE, "Reproduction: `wc no"),
        (NARRATIVE, "## Recommendations\n"),
        (NARRATIVE, "1. **Retry the caf"),
        (SKILL, "Overall: 7."),
        (SKILL, "Overall: 7.3/10 | PA"),
        (SUMMARY, "Robustness 6,\n"),
        (SUMMARY, "Robustness 6,\n  Rele"),
        (SUMMARY, "1. Add a"),
        (CRITIC, "Type     : Code\n"),
        (CRITIC, "Input is escaped |\n"),
        ("```markdown\n" + CRITIC, "read twice\n"),
        (samples.re_evaluation(), "New score: 8"),
    ],
    ids=lambda value: value[-20:],
)
def test_markdown_cut_short_is_refused(text, last):
    refused = refusal(text[: text.index(last) + len(last)])
    assert "cut off" in refused.cause and refused.line


def test_a_bad_report_does_not_lose_its_neighbours():
    first, bad, last = outcomes(SKILL + changed(SKILL, "| 9/10", "| 19/10") + SKILL)
    assert first == last == read(SKILL)
    assert "Idempotency" in bad.cause and bad.line == SKILL.count("\n") + 15


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n", "empty"), (samples.PNG, "not text"), ('{"tests": 4}', "nor the results"), ("[" * 500, "nesting")],
)
def test_what_is_no_report(content, cause):
    assert cause in refusal(content).cause


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r"\d/10", "X/10", SKILL),
        changed(CRITIC, "CONDITIONAL", "ACCEPT / CONDITIONAL / REJECT"),
        re.sub(r"\d/10", "{s}/10", NARRATIVE),
        samples.reflection(scores=[0] * 6, overall_band="{Excellent|Good|Fair}"),
        re.sub(r": \d", ": 0-10", samples.result_report()),
        samples.sprint_verdict(story="USxxx"),
        "EVALUATOR_APPROVED: {...}",
        "EVALUATOR_BLOCKED: <reason>",
    ],
    ids=range(8),
)
def test_blank_templates(text):
    assert isinstance(refusal(text), BlankTemplate)


def test_examples_in_an_agents_instructions_are_no_runs():
    assert isinstance(refusal(samples.skill_md(body=CRITIC)), NotAReport)


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("EVALSITE_MAX_REPORT_BYTES", SKILL),
        ("EVALSITE_MAX_NESTING", CLEAN["reflection"]),
        ("EVALSITE_MAX_JSON_TOKENS", CLEAN["reflection"]),
        ("EVALSITE_MAX_MARKDOWN_LINES", SKILL),
        ("EVALSITE_MAX_REPORTS_PER_FILE", SKILL * 3),
        ("EVALSITE_MAX_REPORTS_PER_FILE", CLEAN["sprint"] * 3),
    ],
    ids=range(6),
)
def test_limits_are_named(monkeypatch, setting, text):
    monkeypatch.setenv(setting, "2")
    refused = refusal(text)
    assert isinstance(refused, LimitExceeded) and setting in refused.cause


def test_words_are_counted_across_pieces():
    text = "seaweed " * 40_000 + "\nend"
    assert count_spaced_words("x" + text) == len(text.split())
