"""Scores, weights, verdicts, dates and JSON as models type them."""

import json

import pytest

from evaluations.core.errors import Refusal
from evaluations.readers.fields.dates import date_in_name, parse_date
from tests import samples
from tests.reading.reports import REFLECTION, changed, grade, read, refusal


def with_score(score):
    return samples.reflection(scores=(score, 7, 6, 8, 9, 4))


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((typed, 7) for typed in (7, "7", " 7 / 10 ", "**7**/10", "7 out of ten", "✅ 7", "７", "7 (was 5)")),
        *((typed, 7.5) for typed in ("7,5", "7.5/10", "<b>7.5</b>", "(7+8)/2 = 7.5", "7.5 — 3 gaps")),
        *((typed, None) for typed in (None, "N/A", "—", "", float("nan"), "not scored", "-/10")),
        (0, 0),
    ],
)
def test_scores(typed, value):
    assert read(with_score(typed)).value("search_strategy") == value


@pytest.mark.parametrize(
    "typed",
    [11, -1, "–3", "7-8", "7 or 8", "4/5", "70%", "<5", "≥6", "7 ½", "4 out of five", "★★★★", "6 + 1", "7/", True, [7]],
)
def test_what_is_not_one_score_out_of_ten_is_refused(typed):
    refused = refusal(with_score(typed))
    assert "Search Strategy" in refused.cause and refused.line == 10


@pytest.mark.parametrize(
    "weights", [(20, 20, 25, 20, 10, 5), ("20%", "20 %", "0,25", 0.2, "10%", ".05"), (None,) * 6], ids=str
)
def test_weights(weights):
    assert list(grade(read(samples.reflection(weights=weights))).weights.values()) == list(samples.WEIGHTS)


def test_a_small_weight_among_percentages_is_a_percentage():
    assert read(samples.reflection(weights=(24.5, 20, 25, 20, 10, 0.5))).scores["infrastructure"].weight == 0.005


@pytest.mark.parametrize("weights", [(0,) * 6, ("heavy", 1, 1, 1, 1, 1), (-0.2, 1, 1, 1, 1, 1)], ids=str)
def test_unusable_weights_are_refused(weights):
    assert "weight" in refusal(samples.reflection(weights=weights)).cause


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-03-19", "2026/3/19", "March 19, 2026", "19 Mar 2026", "Thursday, March 19th, 2026", "19/03/2026"),
        *("03/19/2026", "19.03.2026", "20260319", "2026年3月19日", "2026-03-19 (second pass)", "**2026‑03‑19**"),
    ],
)
def test_days(typed):
    assert parse_date(typed).isoformat() == "2026-03-19T00:00:00+00:00"


@pytest.mark.parametrize(
    "typed",
    ["2026-03-19T14:00:00+02:00", "2026-03-19 14:00 UTC+2", "2026-03-19 5:00 AM (PDT)", "19 March 2026 12:00 UTC"],
)
def test_times_become_utc(typed):
    assert parse_date(typed).isoformat() == "2026-03-19T12:00:00+00:00"


@pytest.mark.parametrize("typed", ["March 2026", "today", "2026-02-30", "2026-03-19 10:00 IST", "0001-01-01"])
def test_what_is_no_date(typed):
    with pytest.raises(Refusal, match="not a date"):
        parse_date(typed)


@pytest.mark.parametrize("typed", ["03/04/2026", "3.4.2026", "26-03-09"])
def test_an_ambiguous_date_is_reported_and_not_used(typed):
    report = read(samples.skill_report(date=typed))
    assert report.date is None and "ambiguous" in report.unread_date


def test_date_in_a_name():
    assert date_in_name("kelp-2026-03-19_10-30-00").isoformat() == "2026-03-19T10:30:00+00:00"
    assert date_in_name("run-20261399") is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"sources_total": 31', '"sources_total": 31, // counted by hand\n'),
        ('"sources_total": 31', "sources_total: '31', /* } */"),
        ('"score": 8', '"score": 8/10'),
        ('"overall_score": 7.2', '"overallScore": 7,2'),
        ('"weight": 0.25', '"Weight": 25%'),
        ('"Ecology"', "“Ecology”"),
        ('"Good"', '"🟢 GOOD"'),
        ('"dimensions"', '"dimension_scores"'),
        ('"Search Strategy"', '"1. **search_strategy** "'),
    ],
)
def test_loose_json(old, new):
    assert read(changed(REFLECTION, old, new)) == read(REFLECTION)


def test_json_in_a_wrapper_or_on_one_line():
    assert read(json.dumps({"runs": [json.loads(REFLECTION)]})) == read(REFLECTION)


def test_a_windows_path_has_no_escapes():
    assert read(changed(REFLECTION, "/research/kelp", r"C:\research\tides")).name == "tides"


def test_a_key_given_twice_is_refused():
    assert "twice" in refusal(changed(REFLECTION, '"score": 6', '"score": 6, "score": 9')).cause


def test_broken_json_is_refused_with_its_line():
    assert refusal(changed(REFLECTION, '"weight": 0.25,', '"weight": 0.25')).line == 22
