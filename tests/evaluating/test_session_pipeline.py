"""The session rules against what the pipeline's own tools write, and cannot write."""

import json
import zipfile

import pytest

from evaluations.core.files import DiskFolder
from evaluations.evaluators.session import gather
from evaluations.judges.model.prompts.digest import digest
from evaluations.judges.rules import judge
from tests.evaluating.session_builder import QUESTIONS, Study, spoiled


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "kelp")


def rate(study, quality, where="is_read"):
    return study.sql(f"UPDATE sources SET quality = {quality!r} WHERE {where}")


def add_finding(study, text, *sources):
    return study.insert("findings", (f"f-{text}", text, json.dumps(sources), QUESTIONS[0], "Q1"))


def journal_search(study, provider, query, results=10, mode="keyword"):
    entry = f"\n## Search: {provider} ({mode}) — 2026-02-01 10:05 UTC\n**Query:** {query}\n**Results:** {results}\n"
    return study.write("journal.md", (study.path / "journal.md").read_text() + entry)


def check(study, criterion, key):
    return next(check for check in study.evidence().checks[criterion] if check.key == key)


@pytest.mark.parametrize("where", ["is_read", "rowid IN (1, 4)", "NOT is_read"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reader_validated", "ok"),
        ("empty", "inaccessible"),
        ("paywall_page", "inaccessible"),
        ("paywall_stub", "abstract_only"),
        ("degraded", "degraded_extraction"),
        (0.3, "degraded_extraction"),
        ("mismatched", "title_content_mismatch"),
    ],
)
def test_a_quality_is_graded_alike_under_either_name(study, old, new, where):
    before, after = rate(study, old, where).report(), rate(study, new, where).report()
    assert (before.scores, before.bugs, before.recommendations) == (after.scores, after.bugs, after.recommendations)


def test_incomplete_metadata_leaves_the_text_sound(study):
    assert rate(study, "metadata_incomplete").report().overall == 10


@pytest.mark.parametrize("quality", ["degraded_extraction", "title_content_mismatch", "inaccessible"])
def test_all_that_rests_on_unsound_sources_fails_though_each_has_a_note(study, quality):
    study.add_sources(range(20, 40), is_read=1).edit("Nine sources", "29 sources")
    report = rate(study, quality, "rowid <= 9").report()
    assert [report.value(key) for key in ("source_quality", "coverage", "report_quality")] == [2, 2, 2]
    assert (report.band, [bug.key for bug in report.bugs]) == ("Fair", ["unsound_sources_used"])
    assert report.metrics["sources_unsound_in_use"] == 9
    titles = [item.title for item in report.recommendations]
    assert titles.count("Keep unsound sources out of findings") == 1


@pytest.mark.parametrize(("ids", "report_quality"), [("1", 10), ("1, 4", 8), ("1, 4, 7", 6), ("1, 2, 4, 5, 7", 4)])
def test_the_report_falls_with_the_share_of_findings_that_have_no_sound_source(study, ids, report_quality):
    assert rate(study, "degraded", f"rowid IN ({ids})").scores()["report_quality"] == report_quality


def test_a_question_gets_no_credit_for_findings_on_the_wrong_paper(study):
    assert "not Q1" in check(rate(study, "mismatched", "rowid IN (1, 2, 4, 5)"), "coverage", "questions").finding


def test_reads_are_the_sources_in_use_where_no_finding_cites_any(study):
    report = rate(study, "mismatched").sql("DELETE FROM findings").report()
    assert "unsound_sources_used" in [bug.key for bug in report.bugs]
    assert report.value("report_quality") == 2


def test_unsound_downloads_that_nothing_uses_raise_no_bug(study):
    assert rate(study, "degraded", "NOT is_read").bugs() == {}


def test_a_wrong_paper_in_the_references_lowers_the_report(study):
    study.add_sources([20], quality="mismatched").edit("Paper 9.", "A long study of kelp at site 20.")
    assert study.scores()["report_quality"] == 8


@pytest.mark.parametrize(
    "merges",
    [
        f"[Also relevant to: {QUESTIONS[1]}; {QUESTIONS[2]}]",
        f"[Also relevant to: {QUESTIONS[1]}] [Also relevant to: {QUESTIONS[2]}]",
        f"[Also relevant to: Q2; {QUESTIONS[2]}]",
        "[Also relevant to: grazers that strip reefs; carbon buried offshore]",
    ],
)
def test_a_merged_finding_credits_every_question_that_it_names(study, merges):
    study.sql(f"DELETE FROM findings WHERE rowid > 2; UPDATE findings SET text = text || ' {merges}'")
    assert (study.scores()["coverage"], study.bugs()) == (10, {})


def test_a_merged_question_may_hold_semicolons_and_brackets(study):
    odd = "Which grazers [urchins] strip reefs in Q3; how much carbon does kelp bury offshore then?"
    study.ask(QUESTIONS[0], odd, QUESTIONS[2]).sql("DELETE FROM findings WHERE rowid > 2")
    study.sql(f"UPDATE findings SET text = text || ' [Also relevant to: {odd}]'")
    assert "(Q3)" in study.bugs()["questions_without_findings"].description


def test_the_words_of_a_merged_question_log_no_conflict(study):
    study.sql("UPDATE findings SET text = text || ' [Also relevant to: Where do surveys disagree?]'")
    assert study.scores()["report_quality"] == 10


def test_a_pending_source_that_is_cited_is_a_failed_download_cited(study):
    study.add_sources([20, 21], status="pending").edit("Paper 9.", "https://doi.org/10.1000/kelp.21")
    bugs = add_finding(study, "Fronds double.", "src-20").bugs()
    assert list(bugs) == ["failed_download_cited"]
    assert "Findings rest on 1, and the report lists 1" in bugs["failed_download_cited"].description


def test_a_pending_title_inside_the_title_of_a_read_source_is_not_listed(study):
    study.add_sources([20], status="pending").edit("Paper 9.", "A long study of kelp at site 9.")
    assert study.sql("UPDATE sources SET title = 'A long study of kelp at site' WHERE id = 'src-20'").bugs() == {}


def test_pending_sources_leave_the_count_of_failures_unknown(study):
    assert study.evidence().metrics["downloads_failed"] == 0
    evidence = study.add_sources([20, 21], status="pending").evidence()
    assert "downloads_failed" not in evidence.metrics
    assert "2 sources stayed pending" in evidence.details["interpretation"]


@pytest.mark.parametrize("query", ['"A long study of kelp at site 20" pdf', "A long study of kelp at site 20"])
def test_a_recovery_search_shows_that_a_pending_source_failed(study, query):
    study.add_sources([20, 21], status="pending").insert("searches", ("core", query, "keyword", "recovery", 3, 3))
    assert study.evidence().metrics["downloads_failed"] == 1
    assert "(src-20)" in study.bugs()["download_cascade"].description


def test_a_file_that_was_linked_late_counts_though_its_source_is_still_pending(study):
    study.sql("""UPDATE sources SET status = 'pending' WHERE id = 'src-10';
                 UPDATE findings SET sources = '["src-10", "src-1"]' WHERE rowid = 1""")
    assert (study.report().overall, study.bugs()) == (10, {})


def test_findings_from_abstracts_and_cross_references_cost_nothing(study):
    study.add_sources([20, 21, 22], status="pending").edit("Paper 9.", "https://doi.org/10.1000/kelp.20")
    for n in (20, 21, 22):
        add_finding(study, f"{n} cm a day (abstract only; methodology not verified)", f"src-{n}")
        add_finding(study, f"See Q2 findings on site {n}, also relevant here")
    assert (study.report().overall, study.bugs()) == (10, {})


@pytest.mark.parametrize("quality", ["paywall_stub", "abstract_only"])
def test_a_session_that_rests_wholly_on_abstracts(study, quality):
    scores = rate(study, quality).report().scores
    assert max(scores[key].value for key in ("source_quality", "coverage", "report_quality")) <= 4
    assert "gave only an abstract" in scores["source_quality"].evidence
    assert "6 of 6 sourced findings rested only on abstracts" in scores["coverage"].evidence
    assert check(study, "coverage", "questions").finding.startswith("0 of 3 questions")
    assert "6 findings had no other sound source" in study.bugs()["abstracts_cited_as_read"].description


@pytest.mark.parametrize(("findings", "most"), [(2, 8), (3, 6), (6, 4)])
def test_what_rests_on_abstracts_falls_in_proportion(study, findings, most):
    study.add_sources([20, 21], quality="abstract_only")
    study.sql(f"""UPDATE findings SET sources = '["src-20", "src-21"]' WHERE rowid <= {findings}""")
    assert (study.scores()["coverage"], study.scores()["report_quality"]) == (most, most)


def test_findings_that_all_admit_to_abstracts_fall_too_but_are_no_bug(study):
    rate(study, "abstract_only").sql("UPDATE findings SET text = text || ' (abstract only)'")
    assert study.scores()["coverage"] == 4 and "abstracts_cited_as_read" not in study.bugs()


def test_with_no_sourced_finding_the_report_follows_the_abstracts_that_were_read(study):
    assert rate(study, "abstract_only").sql("UPDATE findings SET sources = '[]'").scores()["report_quality"] == 4


def test_logged_gaps_ask_for_no_gap_search(study):
    assert check(study, "search_strategy", "follow_up").met == 1


def test_a_gap_search_counts_from_the_journal(study):
    study.sql("DELETE FROM searches WHERE query LIKE '%carbon%'")
    assert "not Q3" in check(study, "search_strategy", "question_reach").finding
    journal_search(study, "core", "carbon burial offshore")
    assert check(study, "search_strategy", "question_reach").met == 1
    assert "Only the journal records 1 search." in study.report().scores["search_strategy"].evidence


def test_an_exact_repeat_counts_from_the_journal(study):
    journal_search(study, "openalex", "(identifier-based)", mode="cited_by")
    assert journal_search(study, "core", "otter recovery").evidence().metrics["searches_duplicates"] == 0
    assert "journal" not in study.report().scores["search_strategy"].evidence
    assert journal_search(study, "core", "otter recovery").evidence().metrics["searches_duplicates"] == 1


def test_recovery_searches_earn_and_cost_nothing(study):
    before = spoiled(study).scores()["search_strategy"]
    for provider in ("tavily", "exa"):
        study.insert("searches", *((provider, f'"Title {n}0" pdf', "keyword", "recovery", 0, 0) for n in range(9)))
    assert study.scores()["search_strategy"] == before
    assert "1 provider" in check(study, "search_strategy", "providers").finding


def test_a_chase_that_finds_nothing_is_no_dead_end(study):
    study.insert("searches", *(("core", f"cited_by:W{n}00", "cited_by", "citation", 0, 0) for n in range(9)))
    assert check(study, "search_strategy", "dead_ends").met == 1


def test_equal_counts_earn_no_credit_for_yield(study):
    study.remove("journal.md").insert("searches", ("web", "otter diet", "keyword", "manual", 40, 2))
    assert study.scores()["process_efficiency"] == 4
    assert "not judged" in study.report().scores["process_efficiency"].evidence
    assert study.sql("UPDATE searches SET result_count = 40").scores()["process_efficiency"] == 5


@pytest.mark.parametrize(("text", "bugs"), [("Q3 has", []), ("Q3 2025 has", ["questions_without_findings"])])
def test_a_gap_may_name_its_question_in_its_text(study, text, bugs):
    study.sql("DELETE FROM findings WHERE rowid > 4").insert(
        "gaps", ("gap-2", f"{text} insufficient coverage", None, None, "open")
    )
    study.edit("## Methodology", "## Limitations & Open Questions\n\nQ3 is unanswered.\n\n## Methodology")
    assert list(study.bugs()) == bugs


def test_a_read_count_may_be_the_number_of_notes(study):
    study.add_sources([20], quality="mismatched").write("notes/src-20.md", "The wrong paper.")
    assert study.edit("Nine sources", "Ten sources").bugs() == {}


@pytest.mark.parametrize("provider", ["arxiv", "unknown"])
def test_preprints_and_posts_need_no_doi_though_typed_academic(study, provider):
    study.sql(f"UPDATE sources SET provider = '{provider}', doi = '', venue = ''")
    assert (check(study, "source_quality", "metadata").met, study.scores()["source_quality"]) == (1, 10)


def test_year_zero_is_no_year(study):
    assert "75%" in check(study.sql("UPDATE sources SET year = 0"), "source_quality", "metadata").finding


def test_filings_give_the_domain_though_they_never_become_sources(study):
    study.insert("searches", ("edgar", "", "keyword", "manual", 10, 10))
    assert study.evidence().details["domain"] == "financial"


def test_a_model_is_shown_the_same_facts(study):
    rate(study, "title_content_mismatch", "rowid = 1")
    evidence = study.sql("UPDATE findings SET text = text || ' [Also relevant to: Q2; Q3]'").evidence()
    assert "Result 1. (src-1: the wrong paper, src-4) Also for: Q2; Q3" in evidence.documents["findings"]
    assert "ingested" not in evidence.documents["searches"]
    assert "process_efficiency, a remark: Search yield is not judged" in digest(evidence)


def test_the_reference_faults(corpus, tmp_path):
    reports = []
    for name in ("garbled-old-names", "garbled-new-names", "merged-findings"):
        with zipfile.ZipFile(corpus / "faults" / f"{name}.zip") as packed:
            packed.extractall(tmp_path)
        reports.append(judge(gather(DiskFolder(tmp_path / name))))
    old, new, merged = reports
    assert (old.scores, old.bugs) == (new.scores, new.bugs)
    assert "unsound_sources_used" in [bug.key for bug in new.bugs]
    assert merged.metrics["questions_without_findings"] == 0
