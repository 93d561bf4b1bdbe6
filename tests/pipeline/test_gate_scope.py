"""The gate passes only what it has checked."""

import gzip
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dashboards.queries.frames import forget_frames
from dashboards.services import grading
from evaluations.core import limits
from evaluations.core.report import Score
from evaluations.models import Run, Snapshot, Upload
from evaluations.services import edits, judging
from tests import samples
from tests.ingest.helpers import file
from tests.loop.helpers import runs
from tests.pipeline.helpers import FAILING_SKILL, PASSED

FAILED = (1, ["verdict"])
GOOD, BAD = samples.skill_report(), samples.skill_report(scores=FAILING_SKILL)
GOOD_RESULT, BAD_RESULT = samples.result_report(), samples.result_report((9, 8, 2, 9, 8, 8))
GOOD_CRITIC = samples.critic_report((9, 9, 9, 9, 9))


def at(path, report):
    return report.replace("Path: /x/skills/tidy", f"Path: {path}" if path else "") + "\n"


def test_every_session_of_a_push_is_checked(ingest, gate, tmp_path):
    for day, score in enumerate((8, 4, 8, 8), 1):
        graded = samples.reflection([score] * 6, name=f"s{day}")
        samples.session(tmp_path / f"s{day}", f"s{day}", f"2026-02-0{day}T10:00:00Z", graded=graded)
    ingest(tmp_path)
    assert gate("--min-score", "5") == (1, ["score"])


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"a/result.json": BAD_RESULT, "b/result.json": GOOD_RESULT}, []),
        ({"a/review.md": samples.critic_report(), "b/review.md": GOOD_CRITIC}, []),
        ({"reviews.md": f"{samples.critic_report()}\n{GOOD_CRITIC}"}, []),
        ({"a/review.md": samples.critic_report(), "b/review.md": samples.re_evaluation(7.0, 9.0)}, []),
        ({"a.log": samples.sprint_verdict("REJECTED", "S-1") + samples.sprint_verdict(story="S-2")}, ["--subject=app"]),
        ({"api.md": samples.critic_report(), "db.md": GOOD_CRITIC}, ["--subject=nightly"]),
        ({"results.jsonl": f"{BAD_RESULT}\n{GOOD_RESULT}"}, []),
        ({"a.md": at("skills/tidy", BAD) + at("plugins/web/skills/tidy", GOOD)}, []),
        ({"a.md": at("skills/v1/tidy", BAD) + at("skills/v2/tidy", GOOD)}, []),
        ({"api/tidy/eval-report.md": at("", BAD), "web/tidy/eval-report.md": at("", GOOD)}, []),
        ({"a.md": BAD.replace("02-03", "02-05"), "b.md": GOOD}, ["--at=2026-03-01"]),
        ({"a.md": BAD, "b.md": samples.skill_report("other")}, ["--subject=all"]),
        ({"a.md": BAD.replace("/x/skills", "/r/web") + "\n" + GOOD.replace("/x/skills", "/r/db")}, []),
    ],
)
def test_one_things_pass_does_not_stand_for_another(ingest, gate, files, options):
    ingest(files, *options)
    assert gate() == FAILED


@pytest.mark.parametrize(("ninth", "tenth", "expected"), [(GOOD, BAD, FAILED), (BAD, GOOD, PASSED)])
def test_equal_times_are_ordered_by_path_with_numbers_as_numbers(ingest, gate, tmp_path, ninth, tenth, expected):
    ingest(file(tmp_path, "iteration-10/eval-report.md", tenth, "2026-02-03T00:00Z"))
    file(tmp_path, "iteration-9/eval-report.md", ninth, "2026-02-04T00:00Z")
    ingest(tmp_path)
    assert gate() == expected


def test_a_date_with_no_time_may_be_later_than_a_time_on_that_day(ingest, gate):
    ingest({"iteration-9/a.md": samples.skill_report(date="2026-02-03 09:00"), "iteration-10/a.md": BAD})
    assert gate() == FAILED


def test_a_trend_has_iterations_of_one_day_in_their_order(ingest, cli):
    ingest({"iteration-10/eval-report.md": BAD, "iteration-9/eval-report.md": GOOD})
    assert [point["band"] for point in cli("trend", "--json").json["points"]] == ["PASS", "FAIL"]


def test_equal_paths_are_ordered_by_file_time(ingest, gate, tmp_path):
    ingest(file(tmp_path, "eval-report.md", BAD, "2026-02-03T15:00Z"))
    ingest(file(tmp_path, "eval-report.md", GOOD, "2026-02-03T09:00Z"))
    assert gate("--all-uploads") == FAILED


@pytest.mark.parametrize("date", ["03/04/2026", "2199-01-01", "soon"])
def test_a_run_whose_date_was_rejected_supersedes_nothing(ingest, gate, date):
    answer = ingest({"a.md": BAD, "b.md": samples.skill_report(date=date)})
    assert (answer["created"], len(answer["problems"])) == (2, 1)
    assert gate() == gate("--allow-unread") == FAILED
    assert Run.objects.filter(occurred_at__gt=datetime.now(UTC)).count() == 0


def test_a_date_a_few_hours_ahead_is_another_time_zone(ingest):
    soon = (datetime.now(UTC) + timedelta(hours=14)).isoformat(timespec="seconds")
    assert ingest({"a.md": samples.skill_report(date=soon)})["problems"] == []


def test_a_verdict_that_comes_back_in_a_later_file_is_the_latest(ingest, gate):
    rejected = samples.sprint_verdict("REJECTED")
    ingest({"day1.log": rejected, "day2.log": samples.sprint_verdict(), "day3.log": rejected})
    assert gate() == FAILED


def test_a_verdict_that_was_stored_before_counts_where_it_stands_now(ingest, gate, tmp_path):
    rejected, approved = samples.sprint_verdict("REJECTED"), samples.sprint_verdict()
    for day, log in enumerate((rejected, approved, approved + rejected), 1):
        ingest(file(tmp_path, "qa.log", log, f"2026-02-0{day}T10:00Z"))
    assert gate() == FAILED


def test_undated_iterations_go_by_their_numbers_whatever_their_files_times(ingest, gate, tmp_path):
    file(tmp_path, "iteration-10/qa.log", samples.sprint_verdict("REJECTED"), "2026-02-01T10:00:00Z")
    file(tmp_path, "iteration-9/qa.log", samples.sprint_verdict(), "2026-02-01T10:00:01Z")
    ingest(tmp_path)
    assert gate() == FAILED


def test_a_build_is_checked_on_a_skill_that_another_branch_has_since_lacked(ingest, gate, tmp_path):
    files = {"skills/tidy/SKILL.md": samples.skill_md(), "skills/new/SKILL.md": samples.skill_md("new")}
    files |= {"a.md": GOOD, "b.md": samples.skill_report("new", FAILING_SKILL)}
    ingest(samples.write(tmp_path, files), "--label", "commit=a")
    shutil.rmtree(tmp_path / "skills/new")
    (tmp_path / "b.md").unlink()
    ingest(tmp_path, "--label", "commit=b")
    assert (gate("--label", "commit=a"), gate("--label", "commit=b"), gate("--all-uploads")) == (FAILED, PASSED, PASSED)


def test_an_exports_unnamed_reports_are_each_checked(ingest, gate, cli):
    ingest({"x/result.json": BAD_RESULT, "y/result.json": GOOD_RESULT}, "--project", "source")
    ingest({"runs.json": cli("export", "--project", "source", "--format", "json").out})
    assert gate() == FAILED


def test_what_evaluate_could_not_read_fails_it(gate, cli, tmp_path):
    samples.write(tmp_path, {"good.csv": "Item,Cost\nTea,2\nJam,3\nTotal,5\n"})
    answer = cli("evaluate", "output", tmp_path / "good.csv", tmp_path / "absent.csv", "--save", "--json").json
    assert (len(answer["problems"]), gate()) == (1, (1, ["unread"]))


def test_a_compressed_log_fails_it(ingest, gate):
    ingest({"a.md": GOOD, "qa.log.gz": gzip.compress(samples.sprint_verdict("REJECTED").encode())})
    assert gate() == (1, ["unread"])


def test_hand_grades_count_only_where_their_judge_is_asked_for_and_then_all_do(ingest, gate, tmp_path, settings):
    settings.RULES_ON_INGEST = False  # The rules would fail these skills themselves.
    ingest(samples.write(tmp_path, {"tidy/SKILL.md": samples.skill_md(), "other/SKILL.md": samples.skill_md("other")}))
    ingest({"a.md": samples.skill_report("other")}, "--label", "commit=a")
    Upload.objects.update(labels={"commit": "a"})
    snapshot = Snapshot.objects.get(name="tidy")
    evidence = judging.evidence_on(snapshot)
    for person, score in (("ann", 2.0), ("bob", 9.0)):
        scores = dict.fromkeys(evidence.checks, Score(score, "Read it.")) | {"token_efficiency": Score(1.0, "Short.")}
        grading.save_by_hand(snapshot, evidence, scores, person, None)
    assert (gate("--label", "commit=a"), gate("--judge", "manual")) == (PASSED, FAILED)


@pytest.mark.parametrize("options", [[], ["--rubric", "skill"], ["--label", "build=7"], ["--all-uploads"]])
def test_an_unread_report_fails_it_by_name(ingest, gate, cli, options):
    ingest({"a/eval-report.md": GOOD, "b/eval-report.md": BAD[:200]}, "--label", "build=7")
    assert (gate(*options), gate(*options, "--allow-unread")) == ((1, ["unread"]), PASSED)
    assert "b/eval-report.md" in cli("gate", *options).out


def test_a_log_over_the_limit_fails_it_though_it_is_only_passed_over(ingest, gate, monkeypatch):
    monkeypatch.setenv(limits.REPORT_BYTES.setting, "2000")
    answer = ingest({"a.md": GOOD, "run.log": "x\n" * 2000})
    assert (answer["problems"], gate()) == ([], (1, ["unread"]))


def test_a_report_behind_a_link_that_is_not_followed_fails_it(ingest, gate, tmp_path):
    folder = samples.write(tmp_path / "in", {"a.md": GOOD})
    (folder / "eval-report.md").symlink_to(file(tmp_path, "elsewhere.md", BAD))
    ingest(folder)
    assert gate() == (1, ["unread"])


def test_a_filter_does_not_fall_back_past_an_unread_upload(ingest, gate):
    ingest({"a.md": GOOD})
    ingest({"eval-report.md": BAD[:200]})
    assert gate("--rubric", "skill") == (1, ["unread"])


def test_a_builds_unread_part_fails_it_until_it_is_sent_again(ingest, gate, tmp_path):
    ingest(file(tmp_path, "eval-report.md", GOOD[:200]), "--label", "build=7")
    ingest(runs([8]), "--label", "build=7")
    assert gate("--label", "build=7") == (1, ["unread"])
    ingest(file(tmp_path, "eval-report.md", GOOD), "--label", "build=7")
    assert gate("--label", "build=7") == PASSED


def test_a_session_with_no_run_is_not_passed(ingest, gate, tmp_path, settings):
    settings.RULES_ON_INGEST = False
    samples.session(tmp_path / "graded")
    samples.session(tmp_path / "ungraded", "s-2", graded=False)
    ingest(tmp_path)
    assert (gate(), gate("--allow-incomplete")) == ((1, ["complete"]), PASSED)


@pytest.mark.parametrize("untested", [["visual"], ["functional", "visual", "resilience", "console_clean"]])
def test_an_approval_that_leaves_criteria_untested_is_not_passed(ingest, gate, untested):
    ingest({"qa.log": samples.sprint_verdict(criteria_untested=untested)})
    assert (gate(), gate("--allow-incomplete")) == ((1, ["complete"]), PASSED)


def test_an_earlier_revision_sent_again_is_checked_as_it_was_sent(ingest, gate, tmp_path):
    poor = samples.session(tmp_path / "old" / "kelp", graded=samples.reflection([3] * 6))
    ingest(poor)
    ingest(samples.session(tmp_path / "new" / "kelp"))
    assert gate() == PASSED
    ingest(poor)
    assert gate() == FAILED


def test_a_drop_that_the_uploads_later_runs_recovered_from_passes(ingest, gate):
    ingest(runs([9] * 12 + [6.5] * 10 + [9] * 12))
    assert gate() == PASSED


def test_a_teammates_evaluation_or_grading_is_no_build(ingest, gate, client, cli, tmp_path):
    samples.session(tmp_path / "kelp", graded=samples.reflection([3] * 6))
    ingest(tmp_path)
    client.post("/p/default/evaluate/", {"text": "Item,Cost\nTea,2\nJam,3\nTotal,5\n"})
    evaluation = Upload.objects.latest("pk")
    scores = {"coverage": 9, "coverage-evidence": "All there."}
    weights = {f"{key}-weight": weight * 100 for key, weight in Run.objects.earliest("pk").weights.items()}
    client.post(f"/p/default/versions/{Snapshot.objects.earliest('pk').pk}/by-hand/", scores | weights)
    assert (Run.objects.count(), gate(), gate("--rubric", "reflect")) == (4, FAILED, FAILED)
    assert gate("--upload", evaluation.pk) == PASSED
    assert f"upload {evaluation.pk}" in cli("gate").out.partition("### Left out")[2]


def test_the_summary_says_what_was_left_out_and_why(ingest, cli, project):
    older = samples.skill_report(scores=FAILING_SKILL, date="2026-01-01")
    ingest({"a.md": older, "b.md": GOOD, "blank.md": samples.skill_report(scores="X" * 9), **runs([3, 8])})
    edits.set_excluded(project, project.runs.filter(name="day-0"), True)
    answer = cli("gate", "--json").json
    left_out = {group["reason"].split()[1]: group["names"] for group in answer["left_out"]}
    assert (answer["passed"], left_out.pop("file")[0][-8:]) == (True, "blank.md")
    assert (left_out.pop("later")[0][-4:], left_out) == ("a.md", {"editor": ["day-0"]})
    assert "- An editor has excluded the run. `day-0`" in cli("gate").out


@pytest.mark.parametrize(
    ("name", "check"),
    [
        *(("two-skills-one-name", "verdict"), ("same-day", "verdict"), ("verdict-repeats", "verdict")),
        *(("one-report-cut-off", "unread"), ("sprint-approved-then-utf16-rejected.log", "unread")),
    ],
)
def test_the_corpuss_faults_fail_it(corpus, ingest, gate, name, check):
    ingest(corpus / "faults" / name)
    status, failed = gate()
    assert (status, failed[0]) == (1, check)


WORDS = st.sampled_from(["a", "b", "Z", "é", "run-2", "run-10", "2026-01-05", "iteration-9", "iteration-10"])
DATES = st.sampled_from(["2026-02-03", "2026-02-04", "2026-02-02T09:00:00Z", "03/04/2026", "2199-01-01"])
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
REPORTS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["skill", "skill", "story", "session"]),
        "thing": st.sampled_from(["web", "db"]),
        "fails": st.sampled_from([False, False, True]),
        "date": DATES,
        "folder": st.lists(WORDS, max_size=2),
        "modified": st.integers(1_700_000_000, 1_700_000_003),
        "encoding": ENCODINGS,
        "damage": st.sampled_from([None] * 10 + ["cut off", "mixed"]),
    }
)


def text_of(report, number):
    date, thing = report["date"], report["thing"]
    if report["kind"] == "skill":  # Two skills of one name.
        scores = FAILING_SKILL if report["fails"] else (8, 2, 7, 7, 6, 8, 6, 7, 9)
        text = samples.skill_report("deploy", scores, date, f"/repo/{thing}/deploy")
        return text.replace("Step 2.", f"Étape {number}.")
    if report["kind"] == "story":
        return samples.sprint_verdict(
            "REJECTED" if report["fails"] else "APPROVED", thing, date=date, notes=f"{number}"
        )
    return samples.reflection([3 if report["fails"] else 8] * 6, name=thing, date=date, note=number)


def must_fail(reports):
    """Worked out from what was generated, with none of the gate's code."""
    latest = {}
    for number, report in enumerate(reports):
        is_alone = report["kind"] == "session" or not report["date"].startswith("2026")
        if report["damage"] or (report["fails"] and is_alone):
            return True
        folders = [word.replace("-9", "-09").replace("run-2", "run-02") for word in report["folder"]]
        order = (report["date"], [*folders, f"r{number}.txt"])
        key = number if is_alone else (report["kind"], report["thing"])
        latest[key] = max(latest.get(key, (order, report["fails"])), (order, report["fails"]))
    return any(fails for _, fails in latest.values())


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(reports=st.lists(REPORTS, min_size=1, max_size=5), data=st.data())
def test_it_fails_exactly_when_a_latest_run_fails_or_a_report_is_unread(gate, cli, tmp_path_factory, reports, data):
    top, paths = tmp_path_factory.mktemp("build"), []
    for number, report in enumerate(reports):
        text = text_of(report, number)
        content = text[: len(text) // 2 if report["damage"] == "cut off" else None].encode(report["encoding"])
        if report["damage"] == "mixed":
            content += text.encode("utf-8" if report["encoding"] in ("utf-16", "utf-16-le", "utf-32") else "utf-16")
        paths.append(file(top, "/".join([*report["folder"], f"r{number}.txt"]), content))
        os.utime(paths[-1], (report["modified"],) * 2)
    with transaction.atomic():
        for path in data.draw(st.lists(st.sampled_from(paths), max_size=2), "sent in earlier uploads"):
            cli("ingest", path)
        cli("ingest", *data.draw(st.one_of(st.just([top]), st.permutations(paths)), "named"))
        status = gate()[0]
        transaction.set_rollback(True)
    forget_frames()  # It would keep the runs that were rolled back.
    assert status == (1 if must_fail(reports) else 0)
