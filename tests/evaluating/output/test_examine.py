import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.core.errors import Refusal
from evaluations.core.evidence import Evidence
from evaluations.core.files import File
from evaluations.evaluators.output import examine
from evaluations.judges.rules import judge
from evaluations.rubrics.critic import TYPES
from tests.evaluating.output.grading import evidence, weaknesses
from tests.evaluating.output.test_report import REPORT


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("import os\n\nprint(os.name)\n", "code"),
        ("function add(a, b) {\n  return a + b;\n}\n", "code"),
        ("SELECT a, b\nFROM t\nWHERE a = 1;\n", "code"),
        ("#!/bin/sh\nls\n", "code"),
        ('{"name": "app", "private": true}', "code"),
        (REPORT, "report"),
        ("Sales rose in May, as we had hoped.\nCosts fell too, though not by much.\n", "report"),
        ("# Findings\n\n1. Sales rose in May.\n2. Costs fell in June.\n", "report"),
        ("How to call it:\n\n```python\ndef f():\n    pass\n```\n\nThat is all there is to it.\n", "report"),
        ("# Launch plan\n\n- Write the post\n- Send the email\n", "plan"),
        ("1. Write the post, briefly\n2. Send the email, today\n", "plan"),
        ("name,age\nAda,36\n", "data"),
        ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "data"),
    ],
)
def test_pasted_text_is_told_by_its_content(text, type):
    found = evidence(text)
    assert (found.variant, found.details["type"]) == (type, type.capitalize())


def test_a_fence_round_all_of_it_keeps_the_line_numbers():
    assert "(F821) at line 4" in weaknesses("\n```python\ndef f():\n    return x\n```\n")[0]


@pytest.mark.parametrize(
    ("data", "type", "cause"),
    [
        (b" \n", "", "a.txt is empty"),
        (bytes(range(256)), "", "a.txt is not text"),
        (b"%PDF-1.7", "", "not text"),
        (b"a", "poem", "poem"),
    ],
)
def test_refusals(data, type, cause):
    with pytest.raises(Refusal, match=cause):
        examine(File.of("a.txt", data), type)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_how_it_was_saved_changes_nothing(encoding):
    text = "Café;Cost\nThé;1,50 €\nEau;2,00 €\nTotal;4,50 €\n"
    saved = examine(File.of("a.csv", text.replace("\n", "\r\n").encode(encoding)))
    assert saved.evidence == evidence(text, "a.csv")
    assert saved.files["a.csv"].read() == text.encode()


PIECES = [
    "\n",
    "\n",
    ",",
    ";",
    "|",
    "|--|--|\n",
    "# ",
    "1. ",
    "- ",
    '"',
    "[",
    "]",
    "{",
    "}",
    "Total",
    "1",
    "2.5",
    "%",
    " ",
]
PIECES += ["after step 1", "steps:", "```", "a", "Step 1: ", "password=", "2030-01-01", "\t", "the word " * 12]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30),
    st.sampled_from(["", *TYPES]),
    st.sampled_from(["a", "a.csv", "a.yaml"]),
)
def test_any_text_gives_evidence_that_can_be_stored_and_judged(pieces, type, name):
    found = evidence("".join(pieces) + "1", name, type)
    assert Evidence.from_json(json.loads(json.dumps(found.to_json()))) == found
    assert {key for key, score in judge(found).scores.items() if score.value is None} == found.unscored.keys()


def test_a_terminals_colours_change_nothing():
    assert evidence("\x1b[32m1. Write the post\x1b[0m\n2. Send it\n") == evidence("1. Write the post\n2. Send it\n")
