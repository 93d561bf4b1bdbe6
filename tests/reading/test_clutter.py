"""A terminal's marks, HTML comments and Markdown's escapes are not a report's words."""

import re
import textwrap

import pytest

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


def test_dots_that_are_bullets_stay_bullets():
    text = changed(CRITIC, "- The cafe list is read twice", "● The list is\n  read twice\n● No tests")
    for copy in (text, turn(text), f"● {text}"):
        assert read(copy).details["weaknesses"] == ["The list is read twice", "No tests"]


COMMENTS = {
    "an old draft before": lambda text: f"<!--\n{text.replace('7', '2')}\n-->\n{text}",
    "an old draft after": lambda text: f"{text}\n<!-- Draft:\n\n{text.replace('7', '2')}\n- One more -->\n",
    "after every line": lambda text: re.sub(r"(?m)(?<=.)$", " <!-- Score: 1/10, it's | low -->", text),
    "between all lines": lambda text: text.replace("\n", "\n<!-- Verdict: REJECT -->\n"),
    "inside a fence round it": lambda text: f"```markdown\n<!-- Score: 1/10 -->\n{text}\n<!-- - More -->\n```\n",
}


@every_format
@pytest.mark.parametrize("comment", COMMENTS)
def test_comments_are_not_content(name, comment):
    assert read(COMMENTS[comment](CLEAN[name])) == read(CLEAN[name])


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
