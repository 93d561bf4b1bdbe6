"""What `gather` gives for a whole skill. The other skill tests build theirs with the helpers here."""

import re

import pytest

from evaluations.core.files import File, Folder
from evaluations.evaluators.skill import gather
from evaluations.evaluators.skill.recommendations import TITLES
from evaluations.judges.rules import judge
from evaluations.rubrics.skill import SKILL

HEAD = "---\nname: tidy\ndescription: Tidies a table.\n---\n"  # Four lines.
TASK = "# Tidy\n\nRead the table that the user names.\nTrim the spaces in each cell.\n\n"  # Five more.
KEYS = [criterion.key for criterion in SKILL.criteria]
# For each criterion that instructions earn, a few that a careful author might write.
GOOD = {
    "anti_cheating": """
- Never invent, pad or hard-code a result.
- Verify the row counts against the source table.
- Run the tests and quote the command output.
- Do not report success until you have read the new file.
""",
    "quality_gates": """
- Do not continue until the header parses.
- All tests must pass before you publish.
- Wait for the user's approval of the column map.
- Never skip a gate. If a check fails, fix the cause.
""",
    "determinism": """
- Sort the rows by their first column.
- Use this exact format for dates: `2001-02-03`.
- The same input must give the same output.
""",
    "scope_discipline": """
- Do not modify files outside the data folder.
- Make the smallest change that mends a cell.
- Never add features that the user did not request.
- Don't refactor the loader.
""",
    "error_recovery": """
- If the download fails, retry it twice.
- When the parser crashes, restore the original and tell the user why.
- Never swallow an error.
- If the disk is unavailable, stop.
""",
    "observability": """
- Write the totals to `summary.json`.
- Show a diff of the table.
- Report progress after each step.
- Log every decision with its reason.
""",
    "idempotency": """
- Check whether a tidy copy already exists.
- Skip rows that are already trimmed.
- Replace the previous summary.
- Delete temporary files at the end.
""",
}
THOROUGH = TASK + "".join(GOOD.values())


def folder_of(files, name="tidy"):
    folder = Folder(name)
    for path, content in files.items():
        *parents, last = path.split("/")
        data = content.encode() if isinstance(content, str) else content
        folder.add(parents, data if isinstance(data, File) else File.of(last, data))
    return folder


def evidence(body, files=None):
    return gather(folder_of({"SKILL.md": HEAD + body, **(files or {})}))


def scores(body, files=None):
    return {key: score.value for key, score in judge(evidence(body, files)).scores.items()}


def check(found, criterion, key):
    return next(item for item in found.checks[criterion] if item.key == key)


@pytest.mark.parametrize("key", GOOD)
def test_a_few_real_rules_pass_a_criterion_that_the_bare_task_fails(key):
    assert scores(TASK)[key] < 6 <= scores(TASK + GOOD[key])[key]


def test_plain_orders_are_clearer_than_waffle():
    waffle = (
        "Welcome! This skill is designed to be of help with tables.\n\n"
        "Please handle the table, basically. Maybe deal with the spaces appropriately. Kindly manage the rest.\n"
    )
    assert scores(waffle)["direct_and_clear"] < 6 <= scores(TASK)["direct_and_clear"]


def test_detail_wastes_more_in_skill_md_than_in_a_reference():
    detail = "".join(f"Column {n} holds the reading that gauge {n} took at noon.\n\n" for n in range(400))
    moved = scores(TASK + "See `references/columns.md`.", {"references/columns.md": detail})
    assert moved["token_efficiency"] <= 5 < scores(TASK + detail)["token_efficiency"]


def test_a_thorough_skill_passes_without_every_item():
    found = evidence(THOROUGH)
    assert judge(found).band == "PASS"
    assert all(any(item.met < 1 for item in found.checks[key]) for key in GOOD)


def test_zero_rules_hold_whatever_else_is_there():
    found = scores(TASK + "If the upload fails, revert the table. If it fails again, stop.")
    assert (found["anti_cheating"], found["quality_gates"]) == (0, 0)
    assert found["error_recovery"] > 0


@pytest.mark.parametrize("body", [TASK, THOROUGH, "", "读取表格，然后删除每个单元格中的空格。"])
def test_own_reports_have_no_audit_finding(body):
    assert SKILL.grade(judge(evidence(body))).audit == ()


@pytest.mark.parametrize("body", [TASK, THOROUGH])
def test_scores_cite_figures_and_unmet_checks_give_advice(body):
    found = evidence(body)
    assert all(re.search(r"\d", score.evidence) and len(score.evidence) < 320 for score in judge(found).scores.values())
    assert all(bool(item.advice) == (item.met < 1) for checks in found.checks.values() for item in checks)


def test_a_place_is_the_line_where_its_sentence_starts():
    found = evidence(
        TASK + "Keep the header as the first row of the copy, in its own\nspelling. Never invent\na value."
    )
    item = check(found, "anti_cheating", "no_fabrication")
    assert [(place.file, place.line, place.helps) for place in item.places] == [("SKILL.md", 11, True)]
    assert "SKILL.md:11" in item.finding


def test_every_check_has_a_title_to_be_recommended_under():
    keys = {key: {item.key for item in checks} - {"rules"} for key, checks in evidence(TASK).checks.items()}
    assert keys == {key: set(titles) for key, titles in TITLES.items()}


def test_recommendations_go_to_the_weakest_criterion_first():
    found = evidence(THOROUGH.replace(GOOD["idempotency"], ""))
    first = found.recommendations[0]
    assert (first.title, first.file, first.metric_to_watch) == ("Detect earlier runs", "SKILL.md", "idempotency")
    assert len({item.title for item in found.recommendations}) == 5
    assert all(item.current_behavior and item.desired_behavior for item in found.recommendations)


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("```sh\npip install agate\n```", 0),
        ("```sh\npip install agate==1.9.1\n```", 1),
        ("Run `npx prettier@3.3.3 table.md` and `npm install left-pad@latest`.", 0.5),
    ],
)
def test_installs_need_exact_versions(text, met):
    assert check(evidence(TASK + text), "determinism", "pinned_versions").met == met


@pytest.mark.parametrize(("start", "met"), [("", 0), ("random.seed(7)\n", 1)])
def test_scripts_need_a_seed(start, met):
    found = evidence(TASK, {"scripts/pick.py": start + "print(random.choice(rows))\n"})
    assert check(found, "determinism", "fixed_seeds").met == met


def test_pins_and_seeds_weigh_nothing_where_they_do_not_apply():
    assert [check(evidence(TASK), "determinism", key).weight for key in ("pinned_versions", "fixed_seeds")] == [0, 0]
