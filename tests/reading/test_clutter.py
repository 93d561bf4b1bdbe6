"""A terminal's marks, HTML comments and Markdown's escapes are not a report's words."""

import re
import textwrap

import pytest

from evaluations.core.errors import NotAReport, Refusal
from tests import samples
from tests.reading.reports import CLEAN, CRITIC, NARRATIVE, SKILL, SPRINT, changed, outcomes, read, refusal

every_format = pytest.mark.parametrize("name", CLEAN)


def turn(text, dot="●"):
    return dot + textwrap.indent(text, "  ")[1:]


COPIES = {
    "dot": turn,
    "dot on a Mac": lambda text: turn(text, "⏺"),
    "small dot": lambda text: turn(text, "•"),
    "coloured dot": lambda text: turn(text, "\x1b[37m●\x1b[0m"),
    "dot indented by one": lambda text: textwrap.indent(turn(text), " "),
    "dot indented by two": lambda text: textwrap.indent(turn(text), "  "),
    "indent lost": lambda text: f"● {text}",
    "after a sentence": lambda text: turn(f"Here is my evaluation.\n\n{text}"),
    "among other turns": lambda text: (
        f"> grade it\n\n● Read(app.py)\n  ⎿  Read 40 lines\n\n{turn(text)}\n\n● Bash(ls)\n  ⎿  app.py\n\n● Done.\n"
    ),
}


@every_format
@pytest.mark.parametrize("copy", COPIES)
def test_text_copied_from_a_terminal(name, copy):
    assert read(COPIES[copy](CLEAN[name])) == read(CLEAN[name])


def test_each_turn_may_hold_a_report():
    assert outcomes("\n\n".join(map(turn, CLEAN.values()))) == [read(text) for text in CLEAN.values()]


def test_an_indented_dot_loses_none_of_two_skills():
    text = textwrap.indent(turn(samples.skill_report("tidy") + samples.skill_report("sort")), " ")
    assert [report.name for report in outcomes(text)] == ["tidy", "sort"]


def test_dots_that_are_bullets_stay_bullets():
    text = changed(CRITIC, "- The cafe list is read twice", "● The list is\n  read twice\n● No tests")
    for copy in (text, turn(text), f"● {text}"):
        assert read(copy).details["weaknesses"] == ["The list is read twice", "No tests"]


COMMENTS = {
    "after every line": lambda text: re.sub(r"(?m)(?<=.)$", " <!-- Score: 1/10, it's | low -->", text),
    "between all lines": lambda text: text.replace("\n", "\n<!-- Verdict: REJECT -->\n"),
    "inside a fence round it": lambda text: f"```markdown\n<!-- Score: 1/10 -->\n{text}\n<!-- - More -->\n```\n",
}


@every_format
@pytest.mark.parametrize("comment", COMMENTS)
def test_comments_are_not_content(name, comment):
    assert read(COMMENTS[comment](CLEAN[name])) == read(CLEAN[name])


@pytest.mark.parametrize("name", sorted(CLEAN.keys() - {"sprint"}))
def test_a_report_that_is_commented_out_is_not_read_and_says_so(name):
    text = CLEAN[name]
    draft = f"<!--\n{text.replace('7', '2')}\n-->\n"
    report = read(draft + text)
    assert report.warnings == ("An HTML comment in the file holds a report, which was not read.",)
    assert report.digest() == read(text).digest()
    assert isinstance(refusal(draft), NotAReport) and "HTML comment" in refusal(draft).cause


@every_format
def test_a_report_between_stray_marks_is_a_problem(name):
    approved, hidden = outcomes(f"{samples.sprint_verdict()}<!-- nav starts\n{CLEAN[name]}\nend of footer -->\n")
    assert (approved.band, type(hidden), hidden.line) == ("APPROVED", Refusal, 7)


@pytest.mark.parametrize("text", [f"<!--\n{SPRINT}-->\n", "<!-- EVALUATOR_BLOCKED: no server -->"])
def test_a_verdict_in_a_comment_is_always_a_problem(text):
    assert type(refusal(text)) is Refusal


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("thin <!-- was:\n a hard-coded API key --> cafe", "thin cafe"),
        ('5" screen <!-- a hard-coded API key --> and 7" cafe', '5" screen and 7" cafe'),
    ],
)
def test_a_comment_inside_a_sentence(written, meant):
    assert read(changed(CRITIC, "cafe", written)).details["weaknesses"] == [f"The {meant} list is read twice"]


def test_two_stray_marks_in_different_items_hide_nothing():
    text = changed(CRITIC, "cafe", "<!-- mark is open\n- The a --> b")
    assert read(text).details["weaknesses"] == ["The <!-- mark is open", "The a --> b list is read twice"]


def test_a_comment_keeps_the_numbers_of_later_lines():
    assert refusal("<!--\n\n-->\n" + changed(SKILL, "| 9/10", "| 19/10")).line == 18


def test_a_commented_secret_rejects_nothing():
    assert read(changed(CRITIC, "escaped", "escaped <!-- e.g. a hard-coded password -->")) == read(CRITIC)


@pytest.mark.parametrize("quoted", ["`<!-- TODO -->`", "``<!-- ` -->``", "<!-- never closed"])
def test_a_quoted_comment_is_kept(quoted):
    assert read(changed(CRITIC, "cafe", quoted)).details["weaknesses"] == [f"The {quoted} list is read twice"]


def test_a_comment_in_a_code_block_is_kept():
    text = changed(CRITIC, "read twice\n", "read twice\n  ```html\n  <!-- TODO -->\n  ```\n")
    assert read(text).details["weaknesses"] == ["The cafe list is read twice <!-- TODO -->"]


def test_comments_in_json_strings_are_kept():
    limitations = ['It says "<!-- a -->"', "Opens <!--", "closes -->"]
    assert read(samples.result_report(limitations=limitations)).details["limitations"] == limitations


def test_a_stray_opening_in_a_log_hides_no_verdict():
    assert read(f"<!-- truncated page\n{SPRINT}\nerror\n --> src/main.rs:4\n") == read(SPRINT)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"notes\_on\_disk", "notes_on_disk"),
        (r"a\_b / c\_d \< 0\.5 \& \[more\]", "a_b / c_d < 0.5 & [more]"),
        (r"`a\_b` and c\_d", r"`a\_b` and c_d"),
        (r"C:\work\_old\.claude", r"C:\work\_old\.claude"),
        (r"C:\\work\\my\_notes", r"C:\work\my_notes"),
    ],
)
def test_escaped_characters_are_themselves(written, meant):
    assert read(changed(NARRATIVE, "notes_on_disk", written)).recommendations[0].metric_to_watch == meant


@pytest.mark.parametrize("name", ["narrative", "skill", "summary", "critic"])
def test_a_report_saved_with_every_underscore_escaped(name):
    text = CLEAN[name].replace("cafe", "my_cafe").replace("tidy", "tidy_up")
    assert read(text.replace("_", "\\_")) == read(text)
