import re
import shutil
import subprocess

import pytest

from tests.evaluating.session_builder import Study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "kelp")


def failed_and_listed(study):
    return study.add_sources([20], status="failed").edit("Paper 9.", "Lee. https://doi.org/10.1000/kelp.20")


def failed_and_relied_on(study):
    return study.add_sources([20], status="failed").sql("""UPDATE findings SET sources = '["src-20", "src-1"]'""")


def garbled(study):
    return study.sql("UPDATE sources SET quality = 'degraded_extraction' WHERE id IN ('src-1', 'src-4')")


def wrong_paper_listed(study):
    return study.add_sources([20], quality="mismatched").edit("Paper 9.", "Lee. https://doi.org/10.1000/kelp.20")


# The key, the fault, what the description names, and what the reproduction prints.
CASES = [
    ("orphaned_sources", lambda s: s.remove("sources/src-2.md"), "src-2", r"src-2\|downloaded.*src-2.md'?: No such"),
    ("untracked_files", lambda s: s.write("sources/src-77.md", "Text."), "src-77.md", r"\Asources/src-77.md\n\Z"),
    ("metadata_mismatch", lambda s: s.remove("sources/*/src-4.json"), "src-4", r"src-4\|downl.*src-4.json'?: No such"),
    ("metadata_mismatch", lambda s: s.write("sources/metadata/src-77.json", "{}"), "src-77", r"\A\S+src-77.json\n\Z"),
    ("note_mismatch", lambda s: s.remove("notes/src-1.md"), "src-1", r"src-1\|1.*No such"),
    ("note_mismatch", lambda s: s.write("notes/src-10-b.md", "Notes."), "src-10", r"src-10\|0\nnotes/src-10-b.md"),
    ("phantom_references", lambda s: s.edit("[7][8]", "[8-10]"), "[10], at report.md line 20", r"\[8-10\]"),
    ("questions_without_findings", lambda s: s.sql("DELETE FROM findings WHERE rowid > 4"), "Q3", r"Q3.*reefs\?\|2"),
    ("missing_milestones", lambda s: s.edit("## Gap mode", "## Lunch", "journal.md"), "gap mode", "## Lunch"),
    ("missing_milestones", lambda s: s.remove("journal.md"), "5 milestones", "No such"),
    ("read_count_mismatch", lambda s: s.edit("Nine", "Eleven"), "11 read in full", r"Eleven sources.*9\|12"),
    ("failed_download_cited", failed_and_listed, "the report lists 1", r"src-20\|failed.*No such.*kelp\.20"),
    ("failed_download_cited", failed_and_relied_on, "Findings rest on 1", r'src-20\|failed.*\["src-20"'),
    ("unsound_sources_used", garbled, "1 of 6 findings had no", r'src-1\|degraded_extraction\|1.*\["src-1"'),
    ("unsound_sources_used", wrong_paper_listed, "The report lists 1", r"src-20\|mismatched.*kelp\.20"),
    ("download_cascade", lambda s: s.add_sources([20], status="failed"), "src-20", r"src-20\|failed.*No such"),
]


@pytest.mark.parametrize(("key", "fault", "named", "_"), CASES)
def test_a_fault_gives_its_own_bug_and_no_other(study, key, fault, named, _):
    bugs = fault(study).bugs()
    assert list(bugs) == [key]
    assert named in bugs[key].description
    assert bugs[key].classification == ("session_specific" if key == "download_cascade" else "pipeline_bug")
    with study.connect() as database:
        for query in re.findall(r'SELECT [^;"]+', bugs[key].reproduction):
            assert database.execute(query).description


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
@pytest.mark.parametrize(("key", "fault", "_", "printed"), CASES)
def test_a_reproduction_shows_the_fault(study, key, fault, _, printed):
    command = f"export LC_ALL=C; exec 2>&1; {fault(study).bugs()[key].reproduction}"
    output = subprocess.run(["sh", "-c", command], cwd=study.path, capture_output=True, text=True).stdout
    assert re.search(printed, output, re.S), output


def test_an_odd_id_stays_out_of_a_command(study):
    study.sql("""UPDATE sources SET id = 'it''s "$HOME"', content_file = NULL WHERE id = 'src-12'""")
    assert [bug for bug in study.bugs().values() if "HOME" in bug.reproduction] == []
    assert "HOME" in study.bugs()["orphaned_sources"].description


def test_a_download_that_vanished_unread_is_traced_and_is_the_pipelines_fault(study):
    bugs = study.remove("sources/src-12.md").bugs()
    assert list(bugs) == ["orphaned_sources", "download_cascade"]
    assert bugs["download_cascade"].classification == "pipeline_bug"


def test_a_whole_folder_gone_is_put_down_to_the_copy(study):
    assert study.remove("notes/*").bugs()["note_mismatch"].classification == "session_specific"


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.add_sources(range(20, 30), status="pending"),
        lambda s: s.write("notes/overview.md", "Mine.").write("sources/src-1.pdf", "").write("sources/src-1.toc", ""),
        lambda s: s.add_sources([20], quality="mismatched").write("notes/src-20.md", "The wrong paper."),
        lambda s: s.add_sources([20], quality="paywall_stub").edit(
            "Paper 9.", "Paper 9.\n\n## Further Reading\n\n- A long study of kelp at site 20"
        ),
        lambda s: s.add_sources([20], quality="degraded").edit("Paper 9.", "https://doi.org/10.1000/kelp.200"),
        lambda s: s.sql("DELETE FROM findings WHERE rowid > 4; UPDATE gaps SET status = 'open'").edit(
            "## Gap mode\n", "## Gap mode\nWe found no cores of polar sediment.", "journal.md"
        ),
    ],
    ids=["pending", "other files", "a note on a bad download", "further reading", "a longer DOI", "a documented gap"],
)
def test_no_false_alarm(study, change):
    assert change(study).bugs() == {}


@pytest.mark.parametrize(
    "wording",
    [
        "{} sources were read in full.",
        "We read {} papers in full.",
        "- **Deep reads:** {}",
        "| Sources read in full | {} |",
        "- **{} peer-reviewed studies deeply read** by agents",
        "Of 12 downloads, {} were read in depth.",
        "{} of the 12 sources were read.",
        "In all, {} sources were\nread in full.",
        "### Sources\n\nWe deep-read {} articles.",
    ],
)
def test_read_counts_are_understood_in_digits_and_words(study, wording):
    report = (study.path / "report.md").read_text()

    def bugs(number):
        return study.write("report.md", report).edit("Nine sources were read in full.", wording.format(number)).bugs()

    assert bugs("9") == bugs("nine") == {}
    for stated, number in (("14", 14), ("twenty-nine", 29), ("one hundred and nine", 109), ("a dozen", 12)):
        assert f"states {number} read" in bugs(stated)["read_count_mismatch"].description


@pytest.mark.parametrize(
    ("wording", "is_false"),
    [
        ("About ten sources were read in full.", False),
        ("About thirty sources were read in full.", True),
        ("At least 5 sources were read in full.", False),
        ("20+ sources were read in full.", True),
        ("Six papers were read in full. Three reports were read in full.", False),
        ("Three sources were read in full for each question.", False),
        ("Three sources were not read in full.", False),
        ("Nine sources were read in full, and 3 were abstract-only.", False),
        ("Nine sources were read in full, and 30 were abstract-only.", True),
        ("Papers from 2015-2024 were read in full.", False),
        ("Papers published since 2015 were read in full.", False),
    ],
)
def test_hedged_and_partial_read_counts(study, wording, is_false):
    assert ("read_count_mismatch" in study.edit("Nine sources were read in full.", wording).bugs()) is is_false


def test_a_count_outside_methodology_is_about_something_else(study):
    study.edit("## Carbon", "### Methods\n\nIn that review 80 papers were read in full [6].\n\n## Carbon")
    assert study.bugs() == {}
