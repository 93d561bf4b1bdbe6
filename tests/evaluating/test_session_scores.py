import pytest

from evaluations.core.evidence import merit
from evaluations.rubrics.base import exact
from tests.evaluating.session_builder import ENTRY, QUESTIONS, REPORT, Study, spoiled


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "kelp")


def sql(script):
    return lambda study: study.sql(script)


def edit(old, new, name="report.md"):
    return lambda study: study.edit(old, new, name)


def without_citations(study):
    return study.edit(" [1][2]", "").edit(" [3].", ".").edit(" [4][5]", "").edit(" [6].", ".")


FAULTS = {
    "search_strategy": {
        "one provider": sql("UPDATE searches SET provider = 'core'"),
        "reordered repeats": lambda s: s.insert("searches", *[("core", "Recovery, otters", "keyword", "", 9, 1)] * 4),
        "off the brief": sql("UPDATE searches SET query = 'tide table ' || (rowid + 10)"),
        "no follow-up": sql("UPDATE searches SET search_mode = 'keyword', search_type = 'manual'"),
        "dead ends": sql("UPDATE searches SET result_count = 0"),
        "none logged": sql("DELETE FROM searches"),
    },
    "source_quality": {
        "few reads": sql("UPDATE sources SET is_read = 0 WHERE rowid > 3"),
        "findings on garbled text": sql("UPDATE sources SET quality = 'degraded' WHERE rowid < 4"),
        "low numeric quality": sql("UPDATE sources SET quality = 0.2 WHERE rowid < 4"),
        "wrong downloads": lambda s: s.add_sources(range(20, 26), quality="mismatched"),
        "one general index": sql("UPDATE sources SET provider = 'openalex'"),
        "papers with no metadata": sql("UPDATE sources SET doi = NULL, venue = '', authors = '[]'"),
    },
    "coverage": {
        "an unanswered question": sql("DELETE FROM findings WHERE rowid > 4"),
        "one finding each": sql("DELETE FROM findings WHERE rowid % 2"),
        "one finding logged twice": sql("UPDATE findings SET text = 'Same.'"),
        "no sources": sql("UPDATE findings SET sources = 'null'"),
        "invented sources": sql("""UPDATE findings SET sources = '["src-98", "src-99"]'"""),
        "no evidence links": sql("DELETE FROM finding_evidence"),
        "a silent gap": sql("UPDATE gaps SET status = 'open'"),
        "a report that skips a question": lambda s: s.write("report.md", REPORT.replace(REPORT.split("## ")[4], "")),
        "no brief": sql("DELETE FROM brief"),
    },
    "report_quality": {
        "a phantom": edit("[3].", "[33]."),
        "uncited claims": without_citations,
        "no summary": edit("## Key Findings", "## Preamble"),
        "a false read count": edit("Nine sources", "Forty sources"),
        "an ignored conflict": sql("UPDATE findings SET text = 'Two surveys disagree on this.' WHERE rowid = 1"),
        "a stub": lambda s: s.write("report.md", "# Kelp\n\n## Summary\n\nIt grows [1].\n\n## References\n\n[1] A.\n"),
    },
    "process_efficiency": {
        "a stock journal": edit(ENTRY, "All is going well.", "journal.md"),
        "no journal": lambda s: s.remove("journal.md"),
        "no tracking": sql("DELETE FROM findings; DELETE FROM gaps"),
        "searches that add nothing": sql("UPDATE searches SET ingested_count = 0"),
    },
    "infrastructure": {
        "an orphan": lambda s: s.remove("sources/src-1.md"),
        "a file with no row": lambda s: s.write("sources/src-77.md", "Text."),
        "no metadata": lambda s: s.remove("sources/metadata/*"),
        "a lost note": lambda s: s.remove("notes/src-1.md"),
    },
}


def test_a_clean_session_has_nothing_of_note(study):
    report = study.report()
    assert {score.value for score in report.scores.values()} == {10}
    assert (report.band, report.bugs, report.recommendations) == ("Excellent", (), ())


@pytest.mark.parametrize(("criterion", "fault"), [(key, name) for key, faults in FAULTS.items() for name in faults])
def test_a_fault_lowers_its_criterion_and_gets_advice(study, criterion, fault):
    before = study.scores()[criterion]
    evidence = FAULTS[criterion][fault](study).evidence()
    assert 1 <= study.scores()[criterion] < before
    assert all(check.advice for check in evidence.checks[criterion] if check.met < 1)
    assert evidence.recommendations


def test_a_phantom_is_noticeable_and_many_weaken_the_report(study):
    assert study.edit("[3].", "[33].").scores()["report_quality"] == 6
    assert study.edit("[4][5]", "[44-46]").scores()["report_quality"] == 4


def test_uncited_passages_are_given_by_line(study):
    support = without_citations(study).evidence().checks["report_quality"][0]
    assert [place.line for place in support.places] == [10, 15]
    assert "report.md lines 10, 15" in support.finding


def web_pages(study):
    return study.sql("UPDATE sources SET type = 'web', doi = NULL, venue = NULL, authors = '[]', year = NULL")


def older_schema(study):
    return study.sql("""DROP TABLE evidence_units; DROP TABLE finding_evidence;
                        ALTER TABLE searches DROP COLUMN ingested_count;
                        ALTER TABLE findings DROP COLUMN question_id""")


def open_gap(study):
    return study.sql("UPDATE gaps SET status = 'open'").edit(
        "## Methodology", "## Limitations\n\nSediment cores from polar seas have yet to be taken.\n\n## Methodology"
    )


def id_gaps(study):
    study.sql("DELETE FROM sources WHERE id = 'src-12'").remove("sources/src-12.md", "sources/metadata/src-12.json")
    return study.add_sources([340])


EXCUSED = {
    "id gaps": id_gaps,
    "NULL ingested counts": sql("UPDATE searches SET ingested_count = NULL WHERE rowid < 6"),
    "pending sources": lambda s: s.add_sources(range(20, 35), status="pending"),
    "a canonical database": sql("UPDATE sources SET provider = 'pubmed'; UPDATE searches SET provider = 'pubmed'"),
    "web pages with no DOI": web_pages,
    "a documented open gap": open_gap,
    "paywalls": lambda s: s.add_sources(range(20, 30), quality="paywall_stub"),
    "abstracts only": lambda s: s.add_sources(range(20, 30), quality="abstract_only"),
    "refused downloads": lambda s: s.add_sources(range(20, 30), status="failed"),
    "an older schema": older_schema,
    "one empty probe": lambda s: s.insert("searches", ("core", "lunar cycles", "keyword", "manual", 0, 0)),
    "an aired conflict": lambda s: s.sql("UPDATE findings SET text = text || ' Others disagree.'").edit(
        "Snails and", "In contrast, snails and"
    ),
    "a recap with no citation": edit("## Carbon", "In short, some 40 reefs were lost to urchins in all.\n\n## Carbon"),
}


@pytest.mark.parametrize("trait", EXCUSED)
def test_what_the_protocol_excuses_scores_the_same(study, trait):
    before = study.scores()
    assert EXCUSED[trait](study).scores() == before


@pytest.mark.parametrize("trait", [trait for trait in EXCUSED if trait != "id gaps"])
def test_what_is_excused_costs_a_flawed_session_nothing_either(study, trait):
    before = spoiled(study).evidence().checks
    after = EXCUSED[trait](study).evidence().checks
    assert [key for key in before if merit(after[key]) < merit(before[key])] == []


def test_a_small_session_may_use_one_provider(study):
    before = study.shrink().scores()
    assert study.sql("UPDATE searches SET provider = 'core'; UPDATE sources SET provider = 'core'").scores() == before


@pytest.mark.parametrize("label", ["'Q' || ((rowid + 1) / 2)", "'Q3: ' || question", "substr(question, 5, 30)"])
def test_findings_reach_their_question_however_it_is_labelled(study, label):
    study.sql(f"UPDATE findings SET question = {label} WHERE rowid > 4")
    assert study.scores()["coverage"] == 10


def test_a_cross_question_finding_counts_for_both(study):
    study.sql("DELETE FROM findings WHERE rowid > 4; UPDATE findings SET text = text || ' [Also relevant to: Q3]'")
    assert study.scores()["coverage"] == 10


def test_a_report_with_no_tracking_caps_coverage(study):
    evidence = study.sql("DELETE FROM findings; DELETE FROM gaps").evidence()
    most, reason = evidence.ceilings["coverage"]
    assert (most, "0 findings and 0 gaps" in reason) == (4, True)
    assert study.scores()["coverage"] <= 4


def test_the_cap_needs_a_report(study):
    ceilings = study.sql("DELETE FROM findings; DELETE FROM gaps").remove("report.md").evidence().ceilings
    assert "0 gaps" not in ceilings["coverage"][1]


def test_english_headings_are_not_asked_of_another_language(study):
    body = "".join(f"## 第{n}节\n\n{'海带在春季生长很快，海胆会吃掉整片海带林。' * 8}[{n}]\n\n" for n in (1, 2, 3))
    study.write("report.md", f"# 海带\n\n{body}## 参考文献\n\n[1] 甲\n[2] 乙\n[3] 丙\n")
    assert (study.scores()["report_quality"], study.scores()["coverage"]) == (10, 10)


def test_a_financial_report_needs_figures(study):
    with_figures = study.sql("UPDATE sources SET provider = 'edgar'").scores()["report_quality"]
    study.edit("30 cm", "a foot").edit("11%", "a tenth")
    assert study.scores()["report_quality"] < with_figures


@pytest.mark.parametrize(
    ("providers", "domain"),
    [
        (("pubmed", "biorxiv", "openalex"), "biomedical"),
        (("arxiv", "arxiv", "semantic_scholar"), "computer science or physics"),
        (("edgar", "tavily", "tavily"), "financial"),
        (("tavily", "exa", "openalex"), "web or product"),
        (("pubmed", "arxiv", "tavily"), "interdisciplinary"),
    ],
)
def test_the_provider_mix_gives_the_domain(study, providers, domain):
    study.sql(";".join(f"UPDATE sources SET provider = '{p}' WHERE rowid % 3 = {n}" for n, p in enumerate(providers)))
    assert study.evidence().details["domain"] == domain


@pytest.mark.parametrize(
    ("change", "percent", "said"),
    [
        (lambda s: s, (20, 20, 25, 20, 10, 5), "defaults"),
        (lambda s: s.ask(*QUESTIONS, "Who?", "Why?"), (15, 20, 30, 20, 10, 5), "Search Strategy to Coverage"),
        (lambda s: s.ask(QUESTIONS[0], scope="A literature review"), (15, 20, 30, 20, 10, 5), "broad review"),
        (lambda s: s.ask(QUESTIONS[0]), (20, 20, 25, 25, 5, 5), "Process Efficiency to Report Quality"),
        (lambda s: s.shrink(), (15, 20, 30, 20, 10, 5), "small session"),
        (EXCUSED["paywalls"], (20, 15, 25, 25, 10, 5), "10 of 22 downloads met a paywall"),
        (lambda s: s.shrink().ask(QUESTIONS[0]), (15, 20, 30, 25, 5, 5), "narrow question"),
    ],
)
def test_weights_follow_the_context_and_say_why(study, change, percent, said):
    evidence = change(study).evidence()
    assert list(evidence.weights.values()) == [points / 100 for points in percent]
    assert sum(map(exact, evidence.weights.values())) == 1
    assert said in evidence.details["interpretation"]
