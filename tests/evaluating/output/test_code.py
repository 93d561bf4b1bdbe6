import pytest

from evaluations.evaluators.output.code import lint
from tests.evaluating.output.grading import evidence, scores, weaknesses

CLEAN = "def double(number):\n    assert number\n    return number * 2  # " + "long " * 40 + "\n"
QUERY = "def find(db, name):\n    return db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")"


def test_clean_code_is_not_called_correct_or_fast():
    assert scores(CLEAN) == {
        "correctness": None,
        "readability": 10,
        "security": 10,
        "performance": None,
        "testability": 10,
    }


@pytest.mark.parametrize(
    ("text", "criterion", "most", "line"),
    [
        ("def f():\n    return missing\n", "correctness", 4, 2),
        ("x = 1\ndef f(items=[]):\n    return items\n", "correctness", 7, 2),
        ("x = 1\ndef f(:\n", "correctness", 0, 2),
        (QUERY, "security", 4, 2),
        ("def f(text):\n    return eval(text)\n", "security", 4, 2),
        ("import os\ndef f(name):\n    os.system('ls ' + name)\n", "security", 4, 3),
        ("import os\n", "readability", 8, 1),
        ("def f(db, ids):\n    for i in ids:\n        db.execute('SELECT 1 WHERE a = ?', i)\n", "performance", 5, 3),
        ("n = 0\ndef f():\n    global n\n    n += 1\n", "testability", 5, 3),
        ("x = 1\nprint(x)\n", "testability", 3, 2),
    ],
)
def test_each_fault_lowers_its_criterion_and_names_its_line(text, criterion, most, line):
    found = evidence(text, "a.py")
    assert {key for key, value in scores(text, "a.py").items() if value not in (None, 10)} == {criterion}
    assert scores(text, "a.py")[criterion] <= most
    assert f"line {line}" in found.details["weaknesses"][0] and f"line {line}" in found.recommendations[0].title


@pytest.mark.parametrize(
    "form",
    ["{}  # noqa: S608", "# ruff: noqa\n{}", "# ruff: disable[S608]\n{}", "{}  # ruff: ignore[S608]", "{}  # nosec"],
)
def test_the_author_cannot_switch_a_rule_off(form):
    assert "SQL injection" in weaknesses(form.format(QUERY), "a.py")[0]


def test_the_file_is_not_run_and_nearby_settings_are_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUFF_OUTPUT_FILE", "findings")
    (tmp_path / "ruff.toml").write_text('[lint.per-file-ignores]\n"*" = ["S"]\n')
    assert scores(f"open('ran', 'w')\n{QUERY}", "a.py")["security"] <= 4
    assert [path.name for path in tmp_path.iterdir()] == ["ruff.toml"]


def test_a_linter_that_runs_out_of_time_scores_nothing(monkeypatch):
    monkeypatch.setattr(lint, "SECONDS", 0)
    assert "did not finish" in evidence(CLEAN, "a.py").unscored["security"]


def test_issues_keep_their_keys_when_lines_move():
    before = evidence(f"import os\n{QUERY}", "a.py").details["issues"]
    after = evidence(f"\n\n\n{QUERY}", "a.py").details["issues"]
    assert after.keys() < before.keys()
    assert ["`os`" in before[key] for key in before.keys() - after.keys()] == [True]


def test_a_long_list_is_summarised_but_every_issue_is_tracked():
    details = evidence("".join(f"import m{number}\n" for number in range(30)), "a.py").details
    assert details["weaknesses"][5:] == ["Unclear names and clutter: 25 more, at line 6, line 7, line 8 and later."]
    assert len(details["issues"]) == 30


INJECTABLE = "def find(db, name):\n    return db.execute(f'SELECT * FROM users WHERE name = {name}').fetchall()\n"


@pytest.mark.parametrize(("text", "fault"), [(INJECTABLE, "SQL injection"), ("def f(x)\n    pass\n", "Syntax error")])
def test_a_grave_fault_is_named_in_the_score_and_beside_the_decision(text, fault):
    found = evidence(text, "a.py")
    assert fault in found.details["decision_note"]
    assert any(fault in check.finding for checks in found.checks.values() for check in checks)


@pytest.mark.parametrize(("more", "type"), [("", ""), ("It looks a user up by name. " * 40, "code")])
def test_code_in_a_chat_answer_is_graded_on_its_own_lines(more, type):
    found = evidence(f"Here is the function:\n\n```python\n{INJECTABLE}```\n{more}", "answer.md", type)
    assert (found.variant, len(found.details["weaknesses"])) == ("code", 1)
    assert "at line 5: Possible SQL injection" in found.details["weaknesses"][0]


def test_a_report_that_quotes_code_is_still_a_report():
    assert evidence(f"{'It looks a user up by name. ' * 40}\n```python\n{INJECTABLE}```\n", "a.md").variant == "report"
