import pytest
from scipy import stats

from dashboards import github
from dashboards.versions import sides
from evaluations.services import edits
from tests import samples
from tests.versions.helpers import GAINS, TOPICS, raised, version

SIDES = ("--base", "commit=aaa1111", "--new", "commit=bbb2222")


def test_cases_are_set_against_themselves(two_versions, compare):
    answer = compare(*SIDES)
    assert answer["sentence"] == "Better on 5 of 5 cases, +0.9 (0.4 to 1.4), at twice the cost."
    interval = stats.ttest_1samp(GAINS, 0).confidence_interval()
    assert answer["overall"] == {
        **{"base": 6.42, "new": 7.32, "change": 0.9, "interval": pytest.approx(list(interval), abs=1e-5), "n": 5},
        **{"wins": 5, "losses": 0, "ties": 0, "verdict": "better"},
    }
    assert answer["paired"]
    assert [case["change"] for case in answer["cases"]] == sorted(GAINS)
    assert answer["cases"][-1] == {"case": "heat pumps", "base": 4.6, "new": 6.0, "change": 1.4}
    assert (answer["metrics"]["cost_usd"]["verdict"], answer["metrics"]["cost_usd"]["losses"]) == ("worse", 5)


def test_criteria_need_more_evidence_than_the_overall(two_versions, compare):
    answer = compare(*SIDES)
    interval = stats.ttest_1samp(GAINS, 0).confidence_interval(1 - 0.025 / 6)
    assert answer["criteria"]["coverage"]["interval"] == pytest.approx(list(interval), abs=1e-5)
    assert answer["criteria"]["coverage"]["verdict"] == "unclear"


def test_the_sides_swapped_are_worse(two_versions, compare):
    answer = compare("--base", "commit=bbb2222", "--new", "commit=aaa1111")
    assert answer["sentence"] == "Worse on 5 of 5 cases, −0.9 (−1.4 to −0.4), at half the cost."


@pytest.mark.parametrize(("gain", "verdict"), [(1, "better"), (0.1, "unclear"), (0, "unclear")])
def test_equal_differences_are_not_certainty(ingest, compare, gain, verdict):
    ingest(version(raised([0] * 3), commit="a") | version(raised([gain] * 3), commit="b"))
    overall = compare()["overall"]
    assert overall["verdict"] == verdict
    assert overall["interval"][0] < gain < overall["interval"][1]


def test_an_unclear_change_says_what_would_settle_it(ingest, compare):
    gains = (1.0, -0.4, 0.6, 0.9, -0.1)
    ingest(version(TOPICS, commit="a") | version(raised(gains), commit="b"))
    answer = compare()
    assert answer["sentence"].startswith("No clear change: 3 of 5 cases rose and 2 fell, +0.4 (")
    cases, effect = 5 + answer["more_cases"], 0.4 / stats.tstd(gains)
    power = stats.nct.sf(stats.t.ppf(0.975, cases - 1), cases - 1, effect * cases**0.5)
    assert 0.78 < power < 0.84
    assert f"About {cases - 5} more cases" in answer["advice"]


def test_repeats_are_averaged_first_and_unsteady_cases_named(ingest, compare):
    ingest(version({"kelp": [4, 6, 8], "sleep": [7, 7.2]}, commit="a") | version({"kelp": 7, "sleep": 8}, commit="b"))
    answer = compare()
    assert (answer["overall"]["n"], answer["overall"]["base"], answer["unsteady"]) == (2, 6.55, ["kelp"])


def test_earlier_repeats_narrow_the_interval_and_later_ones_change_nothing(ingest, compare):
    repeats = {topic: [level - 0.3, level, level + 0.3] for topic, level in TOPICS.items()}
    earlier = version(repeats, commit="old")
    ingest(version(raised([0] * 3), commit="aaa1111") | version(raised([0.5, 0.9, 1.3]), commit="bbb2222"))
    alone = compare(*SIDES)["overall"]
    ingest(version(repeats, commit="later"))
    assert compare(*SIDES)["overall"] == alone
    ingest(earlier)
    assert (alone["verdict"], compare(*SIDES)["overall"]["verdict"]) == ("unclear", "better")


def test_a_case_on_one_side_is_listed_and_not_counted(ingest, compare):
    ingest(version(TOPICS, commit="a") | version(raised([1] * 3) | {"new one": 2}, commit="b"))
    answer = compare()
    assert (answer["overall"]["n"], answer["overall"]["change"]) == (3, 1)
    assert {"case": "new one", "base": None, "new": 2, "change": None} in answer["cases"]
    assert answer["cautions"] == ["Left out for having no score on one side: 3 cases."]


def test_without_shared_cases_the_runs_are_two_samples(ingest, compare):
    base, new = {"a": 4, "b": 5, "c": 6.5}, {"d": 6, "e": 9, "f": 7}
    ingest(version(base, commit="a") | version(new, commit="b"))
    answer = compare()
    interval = stats.ttest_ind(list(new.values()), list(base.values()), equal_var=False).confidence_interval()
    assert (answer["paired"], answer["overall"]["n"]) == (False, 0)
    assert answer["overall"]["interval"] == pytest.approx(list(interval), abs=1e-5)


def test_one_run_a_side_is_too_few(ingest, compare):
    ingest(version({"kelp": 4}, commit="a") | version({"kelp": 9}, commit="b"))
    answer = compare()
    assert (answer["overall"]["verdict"], answer["overall"]["interval"]) == ("too_few", None)
    assert answer["sentence"] == "Too few runs to tell: 1 run against 1, +5.0."


def test_arms_are_never_repeats_of_each_other(ingest, compare):
    for commit, gain in (("a", 0), ("b", 0.5)):
        ingest(version(raised([gain] * 3), commit=commit, arm="without_skill"))
        ingest(version(raised([gain + 1] * 3), commit=commit, arm="with_skill"))
    answer = compare()
    assert (answer["overall"]["n"], answer["overall"]["change"], answer["unsteady"]) == (6, 0.5, [])
    assert {case["arm"] for case in answer["cases"]} == {"with_skill", "without_skill"}
    arms = compare("--base", "arm=without_skill", "--base", "commit=b", "--new", "arm=with_skill", "--new", "commit=b")
    assert (arms["overall"]["n"], arms["overall"]["change"]) == (3, 1)


def test_models_are_paired_only_when_they_are_what_is_compared(ingest, compare):
    ingest(version(TOPICS, commit="a", model="small") | version(raised(GAINS), commit="b", model="large"))
    assert not compare()["paired"]
    assert "Compare by model" in compare()["cautions"][0]
    assert compare("--base", "model=small", "--new", "model=large")["overall"]["verdict"] == "better"


def test_subjects_are_never_paired_with_each_other(ingest, compare):
    ingest(version(TOPICS, commit="a"), "--subject", "one pipeline")
    ingest(version(raised(GAINS), commit="b"), "--subject", "another")
    assert not compare()["paired"]


def test_a_key_given_twice_takes_either_value(ingest, compare):
    for commit, scores in (("a", {"kelp": 5}), ("b", {"sleep": 6}), ("c", {"kelp": 6, "sleep": 7})):
        ingest(version(scores, commit=commit))
    assert compare("--base", "commit=a", "--base", "commit=b", "--new", "commit=c")["overall"]["n"] == 2


def test_a_run_chosen_for_both_sides_is_not_set_against_itself(two_versions, compare, project):
    edits.relabel(project, project.runs.all(), {"team": "x"})
    answer = compare("--base", "team=x", "--new", "commit=bbb2222")
    assert answer["overall"] == compare(*SIDES)["overall"]
    assert "5 runs" in answer["cautions"][0]


def test_a_commit_may_be_short_or_whole(ingest, compare):
    whole = "1624959" + "f" * 33
    ingest(version(raised([0] * 2), commit=whole) | version({"sleep": 6.1}, commit="1624959"))
    ingest(version(raised([1] * 3), commit="bbb2222"))
    assert (
        compare()["overall"]["n"] == compare("--base", f"commit={whole}", "--new", "commit=bbb222")["overall"]["n"] == 3
    )


def test_the_usual_sides_are_the_latest_and_the_baseline_or_the_one_before(two_versions, ingest, compare, project):
    ingest(version(TOPICS, version="v3", commit="ccc3333"))
    ingest(version({"kelp": 8}, commit="aaa1111"))  # An old version that is run again stays old.
    assert (compare()["base"], compare()["new"]) == ("bbb2222", "v3")
    assert compare("--new", "commit=bbb2222")["base"] == "aaa1111"
    sides.pin(project, "", "aaa1111")
    assert (compare()["base"], compare()["new"]) == ("aaa1111", "v3")


def test_excluded_and_partly_scored_runs_do_not_count(two_versions, compare, project, ingest):
    edits.set_excluded(project, project.runs.filter(case="kelp"), True)
    partly = samples.reflection((1, 1, 1, None, 1, 1), case="sleep")
    ingest({"partly.json": partly}, "--label", "commit=bbb2222")
    answer = compare(*SIDES)
    assert (answer["overall"]["n"], answer["overall"]["change"]) == (4, 1)
    assert answer["cautions"] == ["Left out of the overall for not being fully scored: 1 run."]


def test_a_metric_with_no_known_way_is_higher_or_lower(ingest, compare):
    for commit, size in (("a", 100), ("b", 300)):
        more = {topic: {"metrics": {"widgets": size + n}} for n, topic in enumerate(TOPICS)}
        ingest(version(TOPICS, more=more, commit=commit))
    assert compare()["metrics"]["widgets"]["verdict"] == "higher"


def test_bugs_that_are_new_or_gone_and_the_diff(ingest, compare, project):
    def bugs(**by_case):
        return {case: {"bugs": [{"description": text}]} for case, text in by_case.items()}

    ingest(version(TOPICS, more=bugs(kelp="Downloads hang", sleep="Stays", yeast="Not run again"), commit="aaa1111"))
    ingest(version(raised([0] * 3), more=bugs(kelp="Stays", sleep="Citations vanish"), commit="bbb2222"))
    github.set_repository(project, "https://github.com/example/pipeline")
    answer = compare()
    assert [(bug["title"], bug["runs"], bug["of"]) for bug in answer["new_bugs"]] == [("Citations vanish", 1, 3)]
    assert [bug["title"] for bug in answer["gone_bugs"]] == ["Downloads hang"]
    assert answer["diff_url"] == "https://github.com/example/pipeline/compare/aaa1111...bbb2222"


def test_checks_that_went_from_pass_to_fail(ingest, compare):
    for commit, gates in (("a", 7), ("b", 3)):
        date = "2026-02-03" if commit == "a" else "2026-02-04"
        reports = {"tidy.md": samples.skill_report("tidy", (8, 2, 7, gates, 6, 8, 6, 7, 9), date)}
        ingest(reports | {"mop.md": samples.skill_report("mop", date=date)}, "--label", f"commit={commit}")
    answer = compare()
    assert answer["paired"]
    assert [(row["case"], row["check"]) for row in answer["broken_checks"]] == [
        ("tidy", "Band"),
        ("tidy", "Quality Gates"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--base", "commit=nope", "--new", "commit=bbb2222"), "The values of commit are"),
        (("--base", "comit=aaa1111"), "None has the label comit"),
        (("--base", "aaa1111"), "is not a label"),
        (("--base", "commit="), "key and value"),
        (("--new", "commit=aaa1111"), "is the first commit"),
        (("1", "2", "--base", "commit=aaa1111"), "not both"),
        (("--rubric", "nope"), "not a rubric"),
    ],
)
def test_a_mistake_is_named(two_versions, cli, arguments, message):
    outcome = cli("compare", *arguments)
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_the_table_leads_with_the_sentence(two_versions, cli):
    lines = cli("compare").out.splitlines()
    assert lines[0].startswith("Better on 5 of 5 cases")
    assert any(line.split() == ["heat", "pumps", "4.6", "6", "+1.4"] for line in lines)
