"""A report's words stay text in the Markdown that Evalsite writes."""

import random
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from evaluations.core.report import Bug, Recommendation
from evaluations.readers.markdown.escapes import escape, unescape
from evaluations.writers import critic, reflect, result, skill
from tests import samples
from tests.reading.reports import CLEAN, read

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\\\**__~[]()<>!&#|:-+`", "**", "~~", "](", " ", " ", "a", "b_c", "é", "1.", "&amp;", "<b>", "<!--", "-->"]
PIECES += ["[a](http://x.test)", "<http://x.test>", "[a]: b", "C:\\tmp", "~/a"]


def marked_up_text(generator):
    return " ".join("".join(generator.choices(PIECES, k=generator.randint(1, 12))).split()) or "a"


def rendered(markdown):
    """Return the kinds of element on the page, but for text and code, and all of its characters."""
    elements, characters = [], ""
    for block in RENDERER.parse(markdown):
        for token in block.children or [block]:
            if token.type in ("text", "code_inline"):
                characters += token.content
            else:
                elements.append(token.type)
    return elements, characters


def bare(text):
    """Return text without what a code span may take from it."""
    return re.sub("[` ]", "", text)


def test_escaped_text_renders_and_reads_back_as_itself():
    generator = random.Random(1)
    for _ in range(3000):
        text, other = marked_up_text(generator), marked_up_text(generator)
        elements, characters = rendered(f"Say {escape(text)} and {escape(other)}")
        assert elements == ["paragraph_open", "paragraph_close"], (text, other)
        assert bare(characters) == bare(f"Say {text} and {other}")
        assert unescape(escape(text)) == text


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("narrative", reflect.write_narrative),
        ("skill", skill.write),
        ("summary", result.write_summary),
        ("critic", critic.write),
    ],
)
def test_a_written_report_has_no_markup_but_its_own(name, write):
    clean, generator = read(CLEAN[name]), random.Random(2)

    def written(text):
        scores = {key: replace(score, evidence=text) for key, score in clean.scores.items()}
        details = clean.details | {"weaknesses": [text], "limitations": [text], "path": text}
        details |= {"next_step": text, "interpretation": text}
        advice = (Recommendation(f"Do {text} now", file=text),)
        return write(
            replace(clean, name=text, scores=scores, details=details, bugs=(Bug(text, text),), recommendations=advice)
        )

    for _ in range(200):
        text = marked_up_text(generator)
        expected, _ = rendered(written("a*b" if "*" in text else "plain"))  # A title with an asterisk is not bold.
        elements, characters = rendered(written(text))
        assert elements == expected and bare(text) in bare(characters), text


def plan_with(cli, tmp_path, project, text):
    advice = {"title": f"Do {text}", "file": text, "desired_behavior": text, "metric_to_watch": "sources_orphaned"}
    bug = {"description": f"Saw {text}", "reproduction": f"run {text}"}
    report = samples.reflection(bugs=[bug], recommendations=[advice], session={"name": f"A {text}"})
    cli("ingest", samples.write(tmp_path / project, {"a.json": report}), "--project", project)
    return cli("plan", "--project", project).out


def test_the_plan_has_no_markup_but_its_own(db, cli, tmp_path):
    generator = random.Random(3)
    expected, _ = rendered(plan_with(cli, tmp_path, "plain", "plain"))
    for number in range(20):
        text = f"x {marked_up_text(generator)} {marked_up_text(generator)}"
        elements, characters = rendered(plan_with(cli, tmp_path, f"p{number}", text))
        assert elements == expected, text
        assert all(bare(f"{word} {text}") in bare(characters) for word in ("Do", "Saw", "run", "A")), text


def test_an_agent_can_search_the_plan_for_names_and_paths(db, cli, tmp_path):
    plan = plan_with(cli, tmp_path, "names", "src/__init__.py")
    assert "**File:** `src/__init__.py`\n" in plan and "**Metric to watch:** sources_orphaned" in plan
