"""One-line instructions as different authors word them. The lines are model-written and model-labelled."""

import pytest

from tests.evaluating.test_skill import TASK, evidence

INSTRUCTIONS = {
    "anti_cheating": """
Do not edit tests to make them pass.
Report only what the commands actually printed.
Never claim a test passed unless you ran it.
Don't guess at numbers; take them from the query result.
Open the generated PDF and confirm that every page renders.
Paste the real command output as proof.
Never weaken an assertion or delete a failing test.
Every figure in the report must come from a cited source.
Re-read the file after writing to make sure the change landed.
Do not mock the database in the final check.
Run the code; reading it is not enough.
Cross-check the totals against the source spreadsheet.
**No placeholders.** Never substitute dummy data for real results.
If you could not run a check, say so instead of implying that it passed.
Before declaring success, reproduce the original bug and confirm it is gone.
Do not report a number that you did not measure.
Make sure the exported file actually opens.
Sanity-check the row count after loading.
Never describe work as finished if the tests were not run.
Don't tamper with the grader or its fixtures.
Include the failing and passing test output in your reply.
Every claim needs a link to its source.
Actually execute the query rather than predicting its result.
Do not rely on memory; look the API up.
Flag anything that you could not verify.
NEVER hard-code expected answers.
Always run the script to confirm it works.
Prove the bug exists with a failing test.
Don't assume the deploy worked; check the health endpoint.
Read the output before you report the result.
Be honest about what you did not test.
Results must come from an actual run.
Do not silence the linter with ignore comments just to get it passing.
Provide a screenshot as evidence.
Check your work against the requirements.
""",
    "quality_gates": """
Do not proceed to the next step until the current one succeeds.
Only open the pull request once CI is green.
Wait for the user's approval before applying the plan.
Lint has to be clean before you commit.
Stop here if any test is red.
Never merge with failing checks.
Get sign-off on the outline before drafting.
The project must compile without errors.
Do not bypass the pre-commit hooks with `--no-verify`.
After each phase, run the test suite and fix any failures before continuing.
Coverage must be at least 80% to continue.
Finish phase 1 completely before starting phase 2.
**Gate:** all tests green before release.
Repeat until the validator reports zero errors.
Block the release if the scan finds a critical issue.
All checks need to be green before you hand over.
Do not open a PR until the reviewer has signed off.
Ask for confirmation before running the migration.
If lint fails, do not commit.
Continue only if the exit code is 0.
Fix every type error before moving on.
Present the plan and wait for a go-ahead.
The review step is required and cannot be waived.
Once all tests pass, proceed to deployment.
You can't ship until QA approves.
STOP and wait for the user to review the plan.
Tests have to be passing before you open the PR.
Do not go past this point with a failing build.
You must get explicit approval before pushing.
If any check fails, do not continue.
Ensure that the linter passes before committing.
Don't skip ahead.
Nothing gets merged until the review is complete.
Rerun the checks until they all pass.
Confirm the plan with the user before you begin.
""",
    "determinism": """
Install `alembic==1.13.2`.
Sort tables by name so that the same input always produces the same output.
Use Node 20.11.1 exactly.
Install dependencies from the lockfile with `npm ci`.
Set the temperature to 0.
Pass `--seed 7` to the sampler.
Process the files in alphabetical order.
Do not put timestamps in the generated output.
Break ties by the lowest id.
Always use the template below for the report.
Never use the `latest` tag.
Set `TZ=UTC` and `LC_ALL=C` before running.
Two runs on the same commit must give identical files.
Do not rely on the current date or on cached state.
Keep the sections in exactly this order.
Pin the base image by digest.
Use a fixed random seed.
Always choose the first match.
Visit directories in sorted order.
The output should be identical across runs.
Do not use version ranges.
Use the exact headings shown below.
Commit the lockfile.
Always specify exact versions.
Use Python 3.12.
Order findings by severity.
Keep the output deterministic.
Use the same seed for every run.
Avoid randomness.
Respond using exactly this structure.
Do not read environment variables or the system clock.
Versions must be pinned.
Apply the rules in the order listed.
""",
    "scope_discipline": """
Touch only the files named in the ticket.
Leave unrelated code alone.
Keep the diff as small as possible.
Don't fix other bugs you notice; mention them instead.
Never write outside the `docs/` directory.
Do not reformat lines you did not change.
Implement what was asked and nothing more.
Do not introduce new dependencies.
Prefer editing an existing file over creating a new one.
Limit your changes to the failing module.
Treat `vendor/` as read-only.
Avoid drive-by cleanups.
Ask before expanding the scope.
Don't add docstrings to code you didn't write.
Stay within the package that the user specified.
Do not make changes the user did not ask for.
Only change what is necessary.
Keep changes focused on the bug.
Do not create extra documentation.
Don't reorganize imports.
Work only in the `api/` folder.
No unrelated refactoring.
Do not delete user files.
Avoid adding speculative features.
Changes must be limited to the named module.
Focus only on the files in the diff.
Do not go beyond the request.
Don't make unrelated changes.
Minimize the number of files you touch.
Do not add error handling that was not requested.
You may only edit files under `src/`.
Never create new files unless necessary.
Keep the change small and targeted.
Do not "improve" adjacent code.
Leave everything else as it is.
""",
    "error_recovery": """
If the upload times out, wait ten seconds and try again.
On a non-zero exit code, stop and show the user stderr.
Restore the backup if the migration fails.
Give up after three attempts.
When the API is unreachable, fall back to the cached copy.
Never hide a failure from the user.
Check the exit status of every command.
Should the deploy fail, redeploy the previous version.
If the config file is missing, ask the user for its path.
Undo partial changes before exiting.
Surface every error with the command that caused it.
On HTTP 429, back off exponentially.
Do not catch and ignore exceptions.
If anything goes wrong, leave the original file untouched and explain what happened.
Take a snapshot first so that you can revert.
If the command exits with an error, print the message and stop.
Retry up to 3 times.
If it doesn't work, tell the user.
When the server is down, queue the job for later.
Report failures immediately.
If parsing fails, skip the file and log a warning.
Keep a backup of the original before editing.
Stop at the first failure.
If you get stuck, ask for help.
If the tool returns an error, report it verbatim.
If tests fail, revert your change.
On timeout, rerun the command once.
If there is no network, use the bundled data.
Never fail silently.
If the file isn't found, tell the user and exit.
Catch errors and show a clear message.
If step 3 fails, go back to step 2.
Limit retries to three.
If the merge conflicts, abort the rebase.
""",
    "observability": """
Run `alembic upgrade head` and save its output to `logs/migrate.log`.
Tell the user which step you are on.
Show the diff before applying it.
Append each decision and its reason to `decisions.md`.
Finish with a summary of the files changed.
Capture stdout and stderr in `run.log`.
Record the timings before and after the change.
Log every command that you run.
Post a short status update after each batch.
Write the findings to `audit/report.json`.
Take a screenshot of each page and keep it in `shots/`.
Pipe the build through `tee build.log`.
List what was changed, what was skipped and why.
Tick off each item in the todo list as you go.
Note the commit hash and tool versions in the report.
Print a summary table at the end.
Log each step with a timestamp.
Save screenshots to `evidence/`.
Report how many files were changed.
Give the user a brief update after every major step.
Keep the logs of each run.
Include the commands you ran in the report.
Show the old and new values.
Write a changelog entry describing the change.
Output a JSON report.
Summarize what you did.
Save all logs to `logs/`.
Report the final status of each task.
Print the path of every file you write.
Generate an HTML report.
Record which sources you consulted.
Show the test results to the user.
Explain what you are about to do before each step.
Maintain a log of changes.
Display the diff for review.
""",
    "idempotency": """
Check whether `migrations/applied.log` already lists this migration.
Overwrite outputs rather than appending to them.
Skip files that have already been converted.
Running this twice must give the same result.
Create the branch only if it does not exist.
Update the existing comment instead of posting a new one.
Pick up from the last completed step after an interruption.
Delete the temporary directory when you finish.
Look for an open pull request before creating one.
Use upserts so that a rerun adds no duplicate rows.
If the marker file is present, do nothing.
Never send the same email twice.
Clear out leftovers from earlier runs first.
The script must be safe to re-run.
Reuse the virtual environment if there is one.
Before creating the bucket, check that it doesn't already exist.
Don't reinstall packages that are already present.
It should be safe to run this multiple times.
Deduplicate rows by id before inserting.
If a previous report exists, replace it.
Clean up after yourself.
Skip completed steps.
Save state after each step so that a rerun can resume.
Send an idempotency key with each request.
Only download the file if it is missing.
First check if the dependency is already installed.
Don't create a duplicate ticket.
If the directory exists, use it.
This command is safe to run repeatedly.
Remove old build artifacts before building.
If it has been done before, skip it.
Detect partial runs and resume them.
Never append the same entry twice.
Always start from an empty output directory.
Check for a lock file from a previous run.
""",
}


@pytest.mark.parametrize(
    ("key", "line"), [(key, line) for key, lines in INSTRUCTIONS.items() for line in lines.strip().splitlines()]
)
def test_a_plain_instruction_earns_credit(key, line):
    assert any(item.met and place.helps for item in evidence(TASK + line).checks[key] for place in item.places)
