"""Citations in report.md, and milestones in journal.md."""

import pytest

from evaluations.readers.sessions.citations import read_citations
from evaluations.readers.sessions.journal import milestones
from evaluations.readers.sessions.metrics import report_metrics

BODY = "# Kelp\n\n## Growth\n\nIt is fast [1][2][5].\n\n"
ENTRY = "Kept 14 of 40 sources. The reviews disagree on depth, so the next round targets that."


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("a [1][2] b [1]", [1, 1, 2]),
        ("a [1, 2] b [4-6] c [8–9; 11]", [1, 2, 4, 5, 6, 8, 9, 11]),
        ("a[^1] b [[2]](https://x.test/a_(b)) c \\[3\\] d<sup>[4]</sup> e [\\[5\\]](#r)", [1, 2, 3, 4, 5]),
        ("| a |\n|--|\n| **[3]** |\n\n## On [4]", [3, 4]),
        ("`row[1]` and ``a ` [2]``\n\n```\nx[3]\n```\n\n    y[4]\n\n<!-- [5] -->", []),
        ("in [2019](https://x.test), [7](https://x.test), [2019], [0, 1] and ![8](a.png)", []),
    ],
)
def test_markers(text, cited):
    assert sorted(read_citations(text).cited.elements()) == cited


@pytest.mark.parametrize(
    "title",
    [
        *("## References", "#### Sources", "**Works Cited**", "## 7. Bibliography", "Key Citations:"),
        *("## References (2 read)", "## Sources Referenced in This Report", "References\n---", "<h2>Sources</h2>\n"),
    ],
)
@pytest.mark.parametrize("entries", ["[1] A\n[5] B", "- **[1]** A\n- [5] B", "[^1]: A\n\n[^5]: B", "1. A\n5. B"])
def test_reference_lists(title, entries):
    found = read_citations(f"{BODY}{title}\n{entries}\n")
    assert (found.listed, found.phantoms, found.cited.total()) == ({1, 5}, {2}, 3)


def test_a_closing_run_is_a_list_in_any_language():
    assert read_citations(f"{BODY}## Quellen\n\n[1] A\n[2] B\n---\n").phantoms == {5}


@pytest.mark.parametrize("title", ["## Further Reading", "### Further reading", "**Further Reading**"])
def test_further_reading_is_not_the_list(title):
    found = read_citations(f"{BODY}## References\n[1] A\n\n{title}\n[2] B\n")
    assert (found.listed, found.cited.total()) == ({1}, 3)


def test_sources_of_error_are_body():
    found = read_citations("## Sources of error\n\n1. Drift [3]\n2. Noise [4]\n")
    assert (found.listed, found.phantoms) == (set(), {3, 4})


def test_report_counts():
    text = "---\ntitle: Kelp\n---\n\n## One\n### Deep\na b [1] [1]\n```\n## Code\n```\n## References\n[1] A\n"
    found = report_metrics(text)
    assert (found["report_word_count"], found["report_section_count"]) == (len(text.split()), 2)
    assert (found["report_citation_instances"], found["report_unique_citations"]) == (2, 1)
    assert report_metrics("word " * 249 + "[1]")["report_citations_per_500_words"] == 2


@pytest.mark.parametrize(
    ("journal", "found"),
    [
        (f"## Brief set\n{ENTRY}", ["brief"]),
        (f"### 10:40 After source-acquisition\n- {ENTRY}", ["source_acquisition"]),
        (f"## Readers done\n### Detail\n{ENTRY}", ["readers"]),
        (f"## Source acquisition (gap mode)\n{ENTRY}", ["gap_mode"]),
        (f"## Gap analysis\n{ENTRY}\n## Synthesis brief\n{ENTRY}", ["gap_mode", "synthesis"]),
        (f"## Brief\nAll is on track.\n## Notes\n{ENTRY}", []),
        (f"## Readers\n## Round 2\nThe brief and the synthesis. {ENTRY}", []),
        (f"# Journal: protein synthesis\n## Round 1\n{ENTRY}", []),
    ],
    ids=range(8),
)
def test_milestones(journal, found):
    assert [name for name, reached in milestones(journal).items() if reached] == found
