"""A skill's files: odd, missing, repeated, huge and real."""

import time
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.files import DiskFolder, File
from evaluations.evaluators.skill import gather
from evaluations.judges.rules import judge
from evaluations.rubrics.skill import SKILL
from tests.evaluating.test_skill import HEAD, KEYS, TASK, THOROUGH, check, evidence, folder_of

SHARED = "Every date in the copy is written with its year first.\n"


def test_place_name_line_ends_and_an_old_report_change_nothing(tmp_path):
    files = {"SKILL.md": HEAD + THOROUGH + "\nSee notes.md.\n", "notes.md": "Never guess a date.\n"}
    for name, text in {**files, "eval-report.md": THOROUGH}.items():
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode())
    assert gather(DiskFolder(tmp_path)) == gather(folder_of(files))


def test_documents_are_the_text_files_with_skill_md_first():
    files = {"A.py": "pass", "b.md": "Hi.", "c.png": b"x", "d.dat": b"\0\0\0\1" * 9, "e.md": File("e.md", 9)}
    found = evidence(TASK, files)
    assert list(found.documents) == ["SKILL.md", "b.md", "A.py"]
    assert found.metrics["skill_file_count"] == 6
    assert "1 file not read" in check(found, "token_efficiency", "progressive_disclosure").finding


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (File("SKILL.md", 9), "cannot be read"),
        (File("SKILL.md", 10**10), "cannot be read"),
        ("", "no instructions"),
        (HEAD, "no instructions"),
        (HEAD + "# Tidy\n<!-- later -->\n", "no instructions"),
    ],
)
def test_nothing_to_read_is_unscored_with_the_reason(content, reason):
    report = judge(gather(folder_of({"SKILL.md": content})))
    assert all(score.value is None and reason in score.evidence for score in report.scores.values())
    assert (report.overall, report.recommendations) == (None, ())


def test_frontmatter_faults_are_reported_at_their_line():
    found = gather(folder_of({"SKILL.md": "---\ndescription: Tidies.\nname: Tidy Up\n---\n" + TASK}))
    assert [place.line for place in check(found, "direct_and_clear", "frontmatter").places] == [3]
    assert found.details["faults"][0].startswith("SKILL.md:3: The name")


@pytest.mark.parametrize(
    "text",
    [
        "Run `scripts/trim.py` on it.",
        "See [the script](./scripts/trim.py#top).",
        "Run ${CLAUDE_SKILL_DIR}/scripts/trim.py.",
        "```sh\npython skills/tidy/scripts/trim.py\n```",
    ],
)
def test_a_missing_file_is_reported_until_it_is_there(text):
    found = evidence(TASK + text)
    assert "scripts/trim.py is referred to" in found.details["faults"][0]
    assert "1 missing file (SKILL.md:1" in check(found, "direct_and_clear", "missing_files").finding
    assert evidence(TASK + text, {"scripts/trim.py": File("trim.py", 9)}).details["faults"] == []


@pytest.mark.parametrize(
    "text",
    [
        "Edit `src/app.py` and `app/templates/base.html`.",
        "Save the chart as `assets/chart.svg`.",
        "See [this](https://example.com/scripts/a.py), [that](#top) and [another skill](../other/SKILL.md).",
        "Read `references/<topic>.md` or `references/*.md`.",
        "## Example\n\nRun `scripts/demo.py`.",
    ],
)
def test_paths_that_are_not_the_skills_own_are_not_missing(text):
    assert evidence(TASK + text).details["faults"] == []


def test_text_repeated_in_a_reference_is_reported_however_it_is_wrapped():
    found = evidence(TASK + SHARED, {"references/dates.md": "# Dates\n\n- " + SHARED.replace(" is ", "\n  **is** ")})
    assert found.details["faults"] == ["SKILL.md:10: 1 passage repeated in references/dates.md, first at line 3."]
    item = check(found, "token_efficiency", "duplication")
    assert item.met < 1
    assert [place.note for place in item.places] == ["The same text is at references/dates.md:3."]


def test_sentences_that_differ_in_their_code_are_no_repeat():
    found = evidence(TASK + "Then run `a` on each of the rows.\n\nThen run `b` on each of the rows.")
    assert check(found, "token_efficiency", "duplication").met == 1


@pytest.mark.parametrize("unit", [THOROUGH, "a", " ", "- a\n", "[", "`", '"a ', "if a ", "a/", "<!--\n", "|a|\n|-|\n"])
def test_a_huge_skill_takes_bounded_time(unit):
    text = TASK + unit * (1_000_000 // len(unit)) + "x"
    start = time.process_time()
    found = evidence("Read `references/`.\n\n" + text, {f"references/{n}.md": text for n in range(30)})
    assert time.process_time() - start < 15
    assert sum(map(len, found.documents.values())) < 1_000_000


PIECES = [
    "# ",
    "- ",
    "1. ",
    "\n",
    "\n\n",
    "```",
    "`",
    "|",
    "|-|",
    ":",
    "> ",
    "never ",
    "run tests",
    "é",
    "表",
    "\x1f",
    ".",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join))
def test_any_text_is_judged_and_cited_within_its_lines(body):
    found = evidence(body)
    lines = found.documents["SKILL.md"].count("\n") + 1
    assert all(p.line <= lines for checks in found.checks.values() for item in checks for p in item.places)
    assert SKILL.grade(judge(found)).audit == ()


def reports_of(corpus, directory, *names):
    for name in names:
        with zipfile.ZipFile(corpus / "skills" / f"{name}.zip") as archive:
            archive.extractall(directory)
    return [judge(gather(DiskFolder(path.parent))) for path in directory.rglob("*") if path.name.lower() == "skill.md"]


def test_real_skills_get_a_spread_of_scores(corpus, tmp_path):
    reports = reports_of(corpus, tmp_path, "superpowers", "fth-skills")
    overalls = [report.overall for report in reports if not SKILL.unscored(report)]
    assert (len(reports), len(overalls)) == (66, 65)  # One is in Turkish.
    assert max(overalls) - min(overalls) >= 3
    assert len(set(overalls)) >= 15
    assert all(len({report.value(key) for report in reports} - {None}) >= 4 for key in KEYS)
    assert not any(SKILL.grade(report).audit for report in reports)


def test_odd_skills_are_all_judged(corpus, tmp_path):
    assert [SKILL.grade(report).audit for report in reports_of(corpus, tmp_path, "oddities")] == [()] * 15
