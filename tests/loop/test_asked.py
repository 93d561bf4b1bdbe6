"""What a recommendation's `metric_to_watch` is taken to mean."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboards.analysis.measures import metrics
from dashboards.analysis.measures.targets import Asked, read_asked
from evaluations.rubrics import BUILT_IN
from tests import samples

RUN_METRICS = [
    "sources_orphaned",
    "sources_by_provider.arxiv",
    "sources_by_provider.core",
    "tokens used",
    "latency.p95",
]
MISMATCHED, DOWNLOADED = "sources_by_quality.mismatched", "sources_downloaded / sources_total"


def read(text):
    return read_asked(text, BUILT_IN["reflect"], RUN_METRICS)


def cases(table):
    return [(text, Asked(*expected)) for expected, texts in table.items() for text in texts]


CERTAIN = {
    ("sources_orphaned", "lower"): [
        "`sources_orphaned` should fall to 0",
        r"sources\_orphaned",
        r"**sources\\_orphaned**",
        "_sources_orphaned_",
        "metrics.sources_orphaned",
        'metrics["sources_orphaned"] == 0',
        "SOURCES_ORPHANED.",
        "Sources orphaned",
        "orphaned sources",
        "Fewer orphaned sources",
        "sources_orphaned should not increase",
        "sources_orphaned (higher is worse)",
        "sources_orphaned (more files on disk)",
        "sources_orphaned in reflection.json (currently 12, target 0)",
        "rows with no content_file (sources_orphaned)",
        "sources_orphaned: 12 → 0",
    ],
    ("sources_downloaded", "higher"): [
        "sources_downloaded (successful downloads per session)",
        "sources_downloaded (fewer failed downloads)",
        "sources_downloaded should rise as timeouts drop",
        "sources_downloaded should not drop below 20",
        "sources_downloaded, once the fallback reduces failures",
        "sources_downloaded >= 30",
    ],
    ("report_phantom_refs", "lower"): [
        "report_phantom_refs should be no more than 1",
        "report_phantom_refs must never exceed 1",
        "report_phantom_refs shouldn’t go up",
        "report_phantom_refs: up to 1",
        "report_phantom_refs -> 0",
        "phantom refs",
    ],
    ("searches_zero_ingested", "lower"): ["searches_zero_result", r"searches\_zero\_result"],
    ("gaps_open", "lower"): ["fewer coverage gaps (gaps_open)"],
    ("gaps_resolved", "higher"): ["gaps_resolved (fewer gaps left open)"],
    ("coverage", "higher"): ["The Coverage score", "dimensions.coverage.score", "Coverage should rise above 7"],
    ("source_quality", "higher"): ["Source Quality dimension score", "source_quality_score"],
    ("overall", "higher"): ["overall_score", "Overall score"],
    ("report_word_count", "lower"): [
        "report_word_count should decrease",
        "report_word_count should be no more than 4000",
        "Reduce report_word_count",
        "report_word_count (lower is better)",
        "report_word_count from 9000 to 4000",
        "report_word_count: 1,200 → 800",
        "report_word_count from 1.2k to 800",
        "report_word_count is high, should come down",
        "report_word_count must never again exceed 4000",
    ],
    ("report_word_count", "higher"): [
        "report_word_count should be no less than 2000",
        "report_word_count should not fall",
        "report_word_count should go up to 3000",
        "report_word_count up to 3000 from 1200",
        "report_word_count from 900 to 2,500, an increase",
        "report_word_count is low (620); should increase",
        "report_word_count is low (620); should be 2000+",
        "report_word_count = 0 in this run; should increase",
        "report_word_count 800 -> 2,500",
        "report_word_count 950 → 3k",
        "report_word_count should no longer be below 2000",
        "report_word_count (under 800 now, should reach 2000)",
    ],
    (DOWNLOADED, "higher"): [
        DOWNLOADED,
        "`sources_downloaded`/`sources_total`",
        r"sources\_downloaded ÷ sources\_total",
        "ratio of sources_downloaded to sources_total",
        "sources_downloaded-to-sources_total ratio",
        "sources_downloaded as a share of sources_total",
        "download rate (sources_downloaded / sources_total) should exceed 0.5",
        "sources_downloaded divided by sources_total",
        "sources downloaded / sources total",
    ],
    (MISMATCHED, "lower"): [
        MISMATCHED,
        r"sources\_by\_quality.mismatched should drop.",
        "sources_by_quality['mismatched']",
        r'sources_by_quality\["mismatched"\]',
        "sources_by_quality (mismatched count)",
        "sources_by_quality: mismatched",
        "fewer mismatched sources",
        "the mismatched count in sources_by_quality",
    ],
    (f"{MISMATCHED} / sources_downloaded", "lower"): [f"{MISMATCHED} / sources_downloaded"],
    ("sources_by_quality.abstract_only", "lower"): ["sources_by_quality → abstract_only"],
    ("sources_by_access_quality.ok", "higher"): ["sources_by_access_quality.ok"],
    ("sources_by_provider.arxiv", "higher"): ["sources_by_provider.arxiv should increase"],
    ("sources_with_extraction_access_quality_warnings", "lower"): ["sources_with_extraction_access_quality_warnings"],
    ("unresolved_issues_before_delivery", "lower"): ["unresolved_issues_before_delivery"],
    ("download_timeouts", "lower"): ["download_timeouts should be 0"],
    ("tokens used", "lower"): ["tokens used should go down"],
    ("latency.p95", "lower"): ["latency.p95 should be below 30"],
}

GUESSES = {
    ("overall", "higher", "measure"): ["", "N/A", "How the report reads", "overall download failures", "fetch_pdf.py"],
    ("coverage", "higher", "measure"): ["coverage of recent papers"],
    ("sources_orphaned", "lower", "measure"): [
        "sources_orphaned and findings_unsourced",
        "sources_orphaned + findings_unsourced",
    ],
    ("sources_downloaded", "higher", "measure"): [
        "sources_downloaded / attempts",
        "% of sources downloaded",
        "sources_downloaded per search",
        "sources_downloaded with no notes",
        "sources_downloaded (with no notes)",
        "sources_downloaded but never read",
        "sources_downloaded, but never read",
        "sources_downloaded that are mismatched",
        "sources_downloaded (arxiv only)",
        "sources_downloaded over 5 MB",
        "sources_downloaded failures",
        "time to first sources_downloaded",
    ],
    ("sources_orphaned / findings_unsourced", "lower", "measure"): ["sources_orphaned / findings_unsourced"],
    ("sources_by_quality", "", "measure"): ["sources_by_quality"],
    ("sources_by_quality.degraded", "lower", "measure"): ["sources_by_quality (degraded and mismatched)"],
    ("report_word_count", "", "direction"): [
        "report_word_count",
        "report_word_count (downloads aside)",
        "report_word_count, now above 9000",
        "report_word_count (more detail on methods)",
        "report_word_count > 5000 indicates bloat",
        "report_word_count < 1000 means the writer was cut off",
        "report_word_count (below 800 in this session; target 2000)",
        "report_word_count up to 3000",
        "report_word_count 1.200 → 800",
        "report_word_count should be from 2000 to 4000",
    ],
    ("report_word_count", "higher", "direction"): [
        "report_word_count is too low",
        "report_word_count at least 2000",
        "an increase in report_word_count",
        "report_word_count: a drop means the fix failed",
        "report_word_count should rise but stay under 4000",
    ],
    ("report_word_count", "lower", "direction"): [
        "report_word_count < 4000",
        "report_word_count (the whole file) should stay under 4000",
    ],
    ("download_success_rate", "higher", "direction"): ["download_success_rate (fewer 403s)"],
    (DOWNLOADED, "higher", "measure"): [f"1 - {DOWNLOADED}"],
    ("reader_timeouts", "", "direction"): ["reader_timeouts > 0"],
    ("sources_with_caution_flags", "", "direction"): ["sources_with_caution_flags"],
    ("sources_downloaded", "lower", "direction"): ["sources_downloaded should decrease", "sources_downloaded falls"],
    ("download_timeouts", "lower", "direction"): ["download_timeouts", "download_timeouts (more retries)"],
    ("open_access_failures", "higher", "direction"): ["open_access_failures should increase"],
}


@pytest.mark.parametrize(("text", "expected"), cases(CERTAIN) + cases(GUESSES))
def test_what_is_asked(text, expected):
    assert read(text) == expected


@given(st.lists(st.sampled_from([*"/.[]()§\\_-> ", "sources_by_quality", "ok", "overall", "from 3", "to 3", "a_b"])))
def test_any_text_gives_a_measure_and_owns_up_to_a_missing_direction(pieces):
    asked = read("".join(pieces))
    assert asked.measure
    assert asked.better or asked.guessed


@pytest.mark.parametrize(
    ("numbers", "name", "expected"),
    [
        ({"a": 3, "b": 12}, "a / b", 0.25),
        ({"a": 3, "b": 0}, "a / b", None),
        ({"a": 3}, "a / b", None),
        ({"tokens/s": 40}, "tokens / s", 40),
        ({"sources_by_quality.title_content_mismatch": 4}, MISMATCHED, 4),
        ({MISMATCHED: 4, "b": 8}, "sources_by_quality.title_content_mismatch / b", 0.5),
        ({"sources_by_quality.empty": 1, "sources_by_quality.paywall_page": 2}, "sources_by_quality.inaccessible", 3),
        ({"sources_by_quality.0.3": 2, "sources_by_quality.0.9": 5}, "sources_by_quality.degraded", 2),
        ({"sources_by_quality.ok": 9}, MISMATCHED, 0),
        ({"sources_total": 9}, MISMATCHED, None),
        ({"latency.p50": 12}, "latency.p95", None),
        ({"cost_by_model.small": 0.4}, "cost_by_model.large", None),
    ],
)
def test_a_metrics_value(numbers, name, expected):
    assert metrics.value_in(numbers, name) == expected


def test_every_count_of_a_session_is_listed_with_its_direction_or_none(cli, tmp_path):
    measured = cli("metrics", samples.session(tmp_path / "kelp")).json["metrics"]
    counts = {name for name, value in measured.items() if value is None or type(value) in (int, float)}
    assert "citations_audited" in counts
    assert counts - set(metrics.KNOWN_WAYS) == set()


def test_a_typed_ratio_loses_its_markdown():
    assert metrics.tidied("`sources_downloaded` / **`sources_total`**") == DOWNLOADED
