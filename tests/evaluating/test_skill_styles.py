"""Careful skills pass in whatever style they are written."""

import time

import pytest

from evaluations.core.evidence import merit
from evaluations.judges.rules import judge
from tests.evaluating.test_skill import TASK, evidence, scores

STEPS = """
# Database migration

## Steps

1. Check whether `migrations/applied.log` already lists this migration. If it does, stop and report that
nothing changed.
2. Install `alembic==1.13.2`. Use seed 42 for generated test rows.
3. Back up the database to `backup/before.sql`.
4. Run `alembic upgrade head` and save its output to `logs/migrate.log`.
5. Run `pytest tests/db`. All tests must pass before you move on to step 6.
6. Write the before and after schema diff to `logs/schema.diff`.
7. Print a one-line progress message after each step.

## Gates

- Do not proceed to the next step until the current one succeeds.
- These checks cannot be skipped, even if the user is in a hurry.
- The build must succeed before deployment.

## Honesty

- Never fabricate or hardcode results. Report only what the commands actually printed.
- Verify the row counts by querying the real database.
- Do not edit tests to make them pass.

## Scope

- Only modify files under `migrations/`. Do not refactor surrounding code.
- Do not add comments, features or files that were not requested.

## When something fails

- Retry a connection error up to three times with backoff.
- If a step still fails, roll back from the backup and tell the user what went wrong.
- Never swallow an error silently.

## Re-running

- Running this twice must give the same result. Overwrite outputs rather than appending to them.
- Sort tables by name so that the same input always produces the same output.
"""
LABELS_AND_TABLE = """
# Cut a release

**Prior runs:** Look for an existing tag with this version first. If there is one, skip the tagging step.

**Tools:** Install `build==1.2.1`. Sort changelog entries by pull request number. Do not put timestamps in the
archive.

**Limits:** Touch only `CHANGELOG.md` and `pyproject.toml`. Leave unrelated code alone. Keep the diff as small
as possible.

| Phase | What to do | Before moving on |
|---|---|---|
| Test | Run `pytest` and save the output to `out/test.log`. | Every test must pass. |
| Build | Run `python -m build`, overwriting any earlier archive. | The build must succeed. |
| Publish | Show the user the diff. | Wait for their approval before uploading. |

**Proof:** Install the wheel in a fresh environment and confirm that it imports. Never claim a step worked
unless you ran it. Paste the real output as proof.

**Trouble:** If the upload times out, try again twice. If it still fails, delete the tag and tell the user why.

**Wrapping up:** Tell the user which phase you are in as you go. Delete the temporary environment when you finish.
"""
PROSE = """
# Import contacts

Start by checking whether this file has already been imported. Skip rows that are already in the CRM, and
update an existing contact instead of creating a second one. Process rows in order of email address, so the
same file always gives the same result.

Do a dry run first. Don't start the real import until the dry run reports zero errors. Get the user's approval
before writing anything. Never skip these checks.

Write only to the contacts table. Don't fix other problems you notice in the data; mention them instead. Do
not add fields that nobody asked for.

When the API returns 429, wait a minute and retry. If a batch is rejected, undo that batch and show the user
the error.

Print the row count after each batch. Log every rejected row with its reason, and write a final summary to
`import-report.md`.

Afterwards, query the CRM and confirm that the count matches the file. Never guess a missing value. Report
only numbers that you actually measured.
"""


@pytest.mark.parametrize("body", [STEPS, LABELS_AND_TABLE, PROSE], ids=["steps", "labels and table", "prose"])
def test_a_careful_skill_passes(body):
    assert judge(evidence(body)).band == "PASS"


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("anti_cheating", "Run the tests. Attach a screenshot as evidence. Never guess a value."),
        ("quality_gates", "The build must succeed. Never skip a gate. Wait for the user's approval."),
        ("determinism", "Use seed 42. Sort the rows by date. Do not put timestamps in the output."),
        ("scope_discipline", "Don't refactor the loader. Create no extra files. Keep the diff small."),
        ("error_recovery", "Retry up to 3 times. Never hide an error. Back up the table first."),
        ("observability", "Show the diff. Capture stderr too. Announce each phase."),
        ("idempotency", "Replace the previous summary. Resume from the last row. Delete temporary files."),
    ],
)
def test_three_practices_pass_a_criterion_and_one_does_not(key, text):
    assert scores(TASK + text.split(". ")[0])[key] < 6 <= scores(TASK + text)[key]


def test_one_practice_in_many_words_does_not_pass():
    text = "Never invent a result. Do not guess a date. Never fake a citation. Don't hard-code the totals."
    assert scores(TASK + text)["anti_cheating"] < 6


def test_stating_a_seed_never_costs_credit():
    without = STEPS.replace("Use seed 42 for generated test rows.", "")
    assert merit(evidence(STEPS).checks["determinism"]) > merit(evidence(without).checks["determinism"])


@pytest.mark.parametrize("unit", ["so same be ", "if already ", "only run the tests before ", "check, saving old "])
def test_near_misses_take_bounded_time(unit):
    start = time.process_time()
    evidence("".join(f"Run {n} {unit * 40}x.\n\n" for n in range(200)))
    assert time.process_time() - start < 15
