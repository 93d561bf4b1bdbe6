import json

import pytest

from tests.evaluating.output.grading import evidence, scores, weaknesses

TASKS = [("Create the schema", 3), ("Load the rows", 1), ("Build the index", 2)]
FORMS = {
    "list": "".join(f"{n}. {title} (depends on step {need})\n" for n, (title, need) in enumerate(TASKS, 1)),
    "all ones": "".join(f"1. {title}\n   - **Depends on:** {need}\n" for title, need in TASKS),
    "checklist": "".join(f"- [ ] {title}, after step {need}\n" for title, need in TASKS),
    "lines": "".join(f"Step {n}: {title}. Requires step {need}.\n" for n, (title, need) in enumerate(TASKS, 1)),
    "headings": "".join(f"## Step {n}: {title}\n\nBlocked by #{need}\n\n" for n, (title, need) in enumerate(TASKS, 1)),
    "table": "| # | Task | Depends on |\n|--|--|--|\n"
    + "".join(f"| {n} | {title} | {need} |\n" for n, (title, need) in enumerate(TASKS, 1)),
    "csv": "id,task,depends_on\n" + "".join(f"{n},{title},{need}\n" for n, (title, need) in enumerate(TASKS, 1)),
    "json": json.dumps({"steps": [{"title": title, "dependsOn": [need]} for title, need in TASKS]}, indent=1),
    "yaml": "tasks:\n" + "".join(f"  - name: {title}\n    needs: [{TASKS[need - 1][0]}]\n" for title, need in TASKS),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_cycle_is_named_step_by_step(form):
    said = weaknesses(FORMS[form])
    assert "step 1 → step 3 → step 2 → step 1" in said[0]
    assert [one for one in said[1:] if not one.startswith("No done criterion")] == []
    assert scores(FORMS[form])["dependency_accuracy"] == 2


def test_a_sound_plan_leaves_completeness_and_realism_unscored():
    plan = "1. Create the schema. Done when it applies.\n2. Load the rows after step 1.\n   - Verify: 40 rows\n"
    assert list(scores(plan).values()) == [None, 10, 10, 10, None]


def test_missing_and_later_steps():
    said = weaknesses("1. Load the rows (after step 2)\n2. Create the schema\n3. Ship it (depends on steps 2 and 9)\n")
    assert said[:2] == [
        "Missing step at line 3: step 3 refers to “9”, which the plan does not have.",
        "Step out of order at line 1: step 1 waits for step 2, which comes later.",
    ]


@pytest.mark.parametrize(
    "words", ["after 5 days", "requires 2 engineers", "depends on S3", "does not depend on step 2"]
)
def test_other_numbers_are_no_dependency(words):
    assert "dependency_accuracy" in evidence(f"1. Load the rows, {words}\n2. Create the index\n").unscored


@pytest.mark.parametrize(
    ("title", "broad"),
    [
        ("Build the API and deploy it", True),
        ("Design, build and test the service", True),
        ("Write the migration, then update the docs", True),
        ("Migrate everything", True),
        ("Review and merge the change", False),
        ("Add search and filter controls", False),
        ("Create the users and orders tables", False),
        ("Run the migration and verify the row count", False),
        ("Run `make && make install`", False),
    ],
)
def test_steps_that_do_several_things(title, broad):
    assert (scores(f"1. {title}\n", type="plan")["atomicity"] < 10) is broad


def test_a_placeholder_and_an_impossible_date_are_scored():
    plan = "1. Create the schema, due 2030-05-09\n2. Load the rows after step 1, due 2030-05-01\n3. TBD\n"
    assert (scores(plan)["completeness"], scores(plan)["realism"]) == (6, 5)


def test_wording_is_unscored_in_another_language():
    plan = "1. Die Datenbank mit den Daten anlegen\n2. Den Dienst auf dem Server starten\n"
    assert set(scores(plan, "plan.md").values()) == {None}


def test_a_long_chain_needs_no_recursion():
    steps = [{"id": n, "task": "Run it", "depends_on": [n % 3000 + 1]} for n in range(1, 3001)]
    assert "→ … → step 3000 → step 1" in weaknesses(json.dumps(steps))[0]


@pytest.mark.parametrize(
    ("step", "broad"),
    [
        ("Build the drag and drop uploader", False),
        ("Add search and replace support", False),
        ("Run the import and export the totals", True),
    ],
)
def test_two_verbs_may_name_one_thing(step, broad):
    assert (scores(f"1. {step}\n2. Deploy the site", type="plan")["atomicity"] < 10) == broad
