"""What becomes one recommendation, or one problem, with no model."""

import json
import subprocess
import sys

import pytest

from dashboards.analysis.measures.targets import metric_named
from dashboards.models import Decision, Topic
from dashboards.topics import changes, merging
from dashboards.topics.problems import membership
from evaluations.core.errors import Conflict
from evaluations.rubrics.reflect import REFLECT
from tests import samples
from tests.problems.helpers import FOUR_WAYS, advice, bug, reports, session_losing_files, titles, topic
from tests.processes import ROOT

CHANGE = {"now": "The status is set first.", "wanted": "Set it after the write."}


@pytest.mark.parametrize("together", [True, False])
def test_one_change_to_one_file_is_one_recommendation_whatever_its_title(ingest, together):
    loosely = {"now": "the status is set  first", "wanted": "Set it **after** the write."}
    files = reports([advice("Check downloads", **CHANGE)], [advice("Write, then mark", file="./fetch.py", **loosely)])
    for part in [files] if together else [{name: text} for name, text in files.items()]:
        ingest(part)
    assert [(t.title, t.wordings.count()) for t in Topic.objects.all()] == [("Check downloads", 2)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {}),
        ({"now": "N/A", "wanted": "TBD"},) * 2,
        ({"wanted": "Retry."},) * 2,
        (CHANGE, CHANGE | {"file": "other.py"}),
        ({"now": "It gives up.", "wanted": "Try 2 times."}, {"now": "It gives up.", "wanted": "Try 9 times."}),
    ],
)
def test_other_or_empty_behaviours_never_match(ingest, one, other):
    ingest(reports([advice("Check downloads", **one)], [advice("Write, then mark", **other)]))
    assert Topic.objects.count() == 2


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("sources\\_orphaned is 4", "sources_orphaned"),
        ("sources_downloaded is 9, but sources_orphaned is 4 and gaps_open 2", "sources_orphaned"),
        ('sources_by_quality["mismatched"] is 3', "sources_by_quality.mismatched"),
        ("searches_zero_result is 3", "searches_zero_ingested"),
        ("notes_mismatches is fine, but gaps_open is 3", "gaps_open"),
        ("own_failures is 3", "own_failures"),
        ("sources_total, report_word_count and cost_usd are off", ""),
        ("source_quality and overall_score are low", ""),
        ("content_file is NULL, see fetch_all.py and sources_by_quality", ""),
        ("Some orphaned sources", ""),
    ],
)
def test_the_metric_that_a_bug_names(text, metric):
    assert metric_named([text], REFLECT, {"own_failures": 3, "notes_mismatches": 0}) == metric


def test_four_wordings_and_their_advice_are_one_problem(ingest, cli):
    said = [[bug(*texts)] for texts in FOUR_WAYS]
    said[1].append(advice("Check downloads", "sources_orphaned / sources_total should fall"))
    ingest(reports(*said))
    (entry,) = cli("next", "--json").json
    assert (entry["runs"], entry["of"], entry["recurring"], entry["files"]) == (4, 4, True, ["fetch.py"])
    assert (len(entry["bugs"]), entry["recommendations"]) == (4, [topic("Check").pk])
    assert Topic.objects.filter(merged_into=None).count() == 5


@pytest.mark.parametrize("measure", ["overall", "coverage", "sources_total", "total_tokens", ""])
def test_a_broad_measure_joins_nothing(ingest, cli, measure):
    ingest(reports([advice("Search more", measure)], [advice("Read more", measure)]))
    assert [entry["runs"] for entry in cli("next", "--json").json] == [1, 1]


def test_an_item_that_names_two_metrics_does_not_bridge_them(ingest, cli):
    both = bug("Both gaps_open and sources_orphaned are up.")
    ingest(reports([advice("Close gaps", "gaps_open")], [advice("Keep files", "sources_orphaned")], [both]))
    assert [(e["measure"], e["runs"]) for e in cli("next", "--json").json] == [
        ("gaps_open", 2),
        ("sources_orphaned", 1),
    ]


def test_a_metric_named_only_in_a_later_reproduction_counts(ingest, cli):
    ingest(reports([bug("Files vanish.")], [advice("Keep files", "sources_orphaned")]))
    ingest(reports([bug("Files vanish.", "See sources_orphaned.")], first=2))
    assert [entry["runs"] for entry in cli("next", "--json").json] == [3]


def test_a_report_and_the_rules_meet_and_count_each_session_once(ingest, cli, tmp_path):
    for number in range(3):
        said = {"bugs": [bug(*FOUR_WAYS[number])]} if number < 2 else {}
        ingest(session_losing_files(tmp_path / f"s{number}", number, **said))
    entry = cli("next", "--json").json[0]
    assert (entry["title"], entry["runs"], entry["of"], len(entry["bugs"])) == (FOUR_WAYS[0][0], 3, 3, 3)
    assert [point["value"] for point in entry["trend"]] == [1, 1, 1]
    assert len({quoted["name"] for quoted in entry["evidence"]}) == 3


def test_two_judges_of_one_session_are_no_recurrence(ingest, cli, tmp_path):
    ingest(session_losing_files(tmp_path / "s", 0, bugs=[bug(*FOUR_WAYS[0])]))
    assert {(entry["runs"], entry["recurring"]) for entry in cli("next", "--json").json} == {(1, False)}


def test_moving_in_and_out_holds_for_later_uploads_and_can_be_undone(ingest, cli):
    def sizes():
        return sorted(len(entry["bugs"]) for entry in cli("next", "--json").json)

    ingest(reports([bug(*FOUR_WAYS[0])], [bug(*FOUR_WAYS[1])], [bug("Texts go missing.")]))
    membership.move(topic("Texts"), topic("Five"), "ann")
    assert sizes() == [3]
    with pytest.raises(Conflict, match="already under"):
        membership.move(topic("Texts"), topic("rows point"), "ann")
    membership.move(topic("Five"), None, "ann")
    ingest(reports([bug(*FOUR_WAYS[0]), bug(*FOUR_WAYS[2])], first=3))
    assert sizes() == [1, 3]
    merging.undo(Decision.objects.get(action="leave"), "ann")
    assert sizes() == [4]
    merging.undo(Decision.objects.get(), "ann")
    assert sizes() == [1, 3]


def test_a_merge_keeps_the_problem_that_either_had(ingest, cli):
    ingest(reports([bug("Texts go missing.")], [bug(*FOUR_WAYS[0])], [bug(*FOUR_WAYS[1])]))
    merging.merge(topic("Texts"), topic("Five"), "ann")
    assert [entry["runs"] for entry in cli("next", "--json").json] == [3]
    merging.undo(Decision.objects.get(), "ann")
    assert [entry["runs"] for entry in cli("next", "--json").json] == [2, 1]


def test_a_measure_that_a_person_cleared_stays_cleared(ingest, cli):
    ingest(reports([bug(*FOUR_WAYS[0])], [bug(*FOUR_WAYS[1])]))
    changes.change(topic("Five"), "ann", measure="")
    ingest(reports([bug(*FOUR_WAYS[0])], first=2))
    assert len(titles(cli)) == 2


def benchmark(path):
    command = [sys.executable, "-m", "benchmarks", "grouping", str(path)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_benchmark_counts_right_and_wrong_pairs(tmp_path):
    rows = [("a", "Lost 3 rows."), ("a", "Lost 4 rows."), ("a", "gaps_open is 2"), ("b", "See gaps_open"), ("c", "Hi")]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"group": g, "description": d}) for g, d in rows))
    printed = benchmark(tmp_path / "a.jsonl").stdout
    assert "one bug | 1 of 3 | 0 | 1.00 | 0.33 |" in printed and "one problem | 1 of 3 | 1 | 0.50 | 0.33 |" in printed
    (tmp_path / "a.jsonl").write_text('\n{"description": "No group"}')
    assert "a.jsonl: line 2 is not" in benchmark(tmp_path / "a.jsonl").stderr


def test_no_reworded_bug_of_the_corpus_is_merged_wrongly(corpus):
    (row,) = [line for line in benchmark(corpus / "reworded-bugs.jsonl").stdout.splitlines() if "one bug" in line]
    assert row.split(" | ")[2] == "0"


@pytest.mark.parametrize("together", [True, False])
def test_a_known_title_brings_its_later_behaviours_and_metric_along(ingest, cli, together):
    said = [advice("Fix it", now="Old.", wanted="New."), advice("Fix it", "sources_orphaned", **CHANGE)]
    files = reports(*([item] for item in (*said, advice("Write first", **CHANGE), bug(*FOUR_WAYS[0]))))
    for part in [files] if together else [{name: text} for name, text in files.items()]:
        ingest(part)
    assert [(entry["runs"], len(entry["recommendations"])) for entry in cli("next", "--json").json] == [(4, 1)]


def test_a_session_counts_once_after_an_export_and_namesakes_stay_apart(ingest, cli, tmp_path):
    ingest(session_losing_files(tmp_path / "s", 0, bugs=[bug(*FOUR_WAYS[0])]))
    ingest({f"{n}.json": samples.reflection(date="2026-01-05", bugs=[bug(*FOUR_WAYS[n])]) for n in (1, 2)})
    ingest({"export.json": cli("export").out}, "--project", "copy")
    entry = cli("next", "--json", "--project", "copy").json[0]
    assert (entry["runs"], entry["of"]) == (3, 3)
