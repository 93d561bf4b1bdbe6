import json
import shutil
import signal
import subprocess
from itertools import count

import pytest

from evaluations.ingest.watch import Watch
from evaluations.models import Run, Upload
from evaluations.readers import read_reports
from evaluations.writers import WRITERS
from tests import processes, samples
from tests.ingest.helpers import reported
from tests.pipeline.helpers import in_any_order, mixed


class Watcher:
    """A watch with a quiet time of 10, on a clock of its own."""

    def __init__(self, project, folder):
        self.problems, self.clock = [], count(0, 6)
        self.watch = Watch([folder], 10, lambda: project.uploads.create(), lambda _: None, self.problems.append)

    def look(self, times=3):
        for _ in range(times):
            self.watch.look(next(self.clock))
        return sorted(reported().values_list("name", "overall"))


@pytest.fixture
def watcher(project, tmp_path):
    return Watcher(project, tmp_path)


def test_it_stores_what_ingest_would(watcher, tmp_path, ingest, export, settings):
    ingest(mixed(tmp_path), "--project", "plain")
    watcher.look()
    assert (in_any_order(export()), watcher.problems) == (in_any_order(export("plain")), [])


def test_a_session_waits_for_its_report_and_then_for_quiet(watcher, tmp_path, project):
    session = samples.session(tmp_path / "kelp", graded=False)
    (session / "report.md").unlink()
    watcher.look()
    samples.write(session, {"report.md": samples.REPORT})
    for number in range(4):
        samples.write(session, {"sources/metadata/src-1.json": " " * number})
        watcher.look(1)
    assert not project.uploads.exists()
    watcher.look()
    assert project.artifacts.count() == 1


def test_a_reflection_that_comes_later_joins_it_and_a_new_one_revises_it(watcher, tmp_path, project):
    session = samples.session(tmp_path / "kelp", graded=False)
    assert watcher.look() == []
    for scores, overall in (((8,) * 6, 8), ((5,) * 6, 5)):
        samples.write(session, {"reflection.json": samples.reflection(scores)})
        assert watcher.look() == [("kelp", overall)]
    assert project.artifacts.count() == 1


def test_a_half_written_reflection_holds_its_session_back(watcher, tmp_path, project):
    session = samples.session(tmp_path / "kelp", graded=samples.reflection()[:400])
    samples.session(tmp_path / "moss", "s-2")
    assert (watcher.look(8), len(watcher.problems), project.artifacts.count()) == ([("moss", 7.2)], 1, 1)
    samples.write(session, {"reflection.json": samples.reflection()})
    assert watcher.look() == [("kelp", 7.2), ("moss", 7.2)]


def test_a_new_report_brings_only_itself(watcher, tmp_path):
    for name in "ab":
        samples.write(
            tmp_path, {f"{name}.json": samples.reflection(name=name), f"{name}.md": samples.skill_report(name)}
        )
        watcher.look()
    assert [upload.lines.count() for upload in Upload.objects.all()] == [2, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_a_narrative_and_its_json_are_one_run_whichever_is_first(watcher, tmp_path, order):
    (report,) = read_reports(samples.reflection().encode())
    for name, write in list(WRITERS["reflect"].items())[::order]:
        samples.write(tmp_path, {name: write(report)})
        assert watcher.look() == [("kelp", 7.2)]
    assert Run.objects.get().revision.originals.count() == 2


def test_a_restart_or_a_stray_file_leaves_no_upload(watcher, tmp_path, project):
    samples.session(tmp_path / "kelp")
    watcher.look()
    samples.write(tmp_path, {"notes.md": "Nothing.", "a.json.tmp": samples.result_report()})
    again = Watcher(project, tmp_path)
    assert (again.look(), project.uploads.count(), again.problems) == ([("kelp", 7.2)], 1, [])


def test_a_report_that_it_could_not_read_is_told_once_and_fails_the_gate(watcher, tmp_path, gate):
    samples.write(tmp_path, {"bad/reflection.json": "{", "a.json": samples.reflection()})
    watcher.look()
    watcher.look()
    assert (len(watcher.problems), gate()) == (1, (1, ["unread"]))


def test_its_own_home_is_not_watched(project, tmp_path, settings):
    settings.HOME = samples.write(tmp_path / "home", {"files/a": samples.reflection()})
    assert Watcher(project, tmp_path).look() == []


def test_it_outlives_its_folder(watcher, tmp_path):
    samples.session(tmp_path / "gone")
    watcher.look(2)
    shutil.rmtree(tmp_path)
    assert (watcher.look(), len(watcher.problems)) == ([], 1)
    samples.session(tmp_path / "kelp")
    assert watcher.look() == [("kelp", 7.2)]


def test_an_idle_look_asks_nothing_of_the_database(watcher, tmp_path, django_assert_num_queries):
    mixed(tmp_path)
    watcher.look()
    with django_assert_num_queries(0):
        watcher.watch.look(1000)


@pytest.mark.parametrize("more", [["missing"], ["--history"], ["--settle", "-1"], ["--label", "x"]])
def test_bad_usage_is_refused_at_once(cli, project, tmp_path, more):
    assert cli("ingest", "--watch", tmp_path, *more).status == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(tmp_path, number):
    (folder := tmp_path / "in").mkdir()
    log, call = tmp_path / "log", [*processes.COMMAND, "ingest", "--watch", folder, "--settle", "0.5", "--json"]
    with log.open("w") as errors:
        process = subprocess.Popen(call, env=processes.environment(tmp_path / "home"), stdout=-1, stderr=errors)
    try:
        samples.write(folder, {"a.json": samples.reflection()})
        processes.wait_for(lambda: "Created run" in log.read_text())
        process.send_signal(number)
        out = process.communicate(timeout=60)[0]
    finally:
        process.kill()
    assert (process.returncode, json.loads(out)) == (0, {"created": 1, "updated": 0, "unchanged": 0, "problems": []})


def test_a_session_takes_its_case_and_labels_from_an_evalsite_json_that_comes_later(watcher, tmp_path):
    session = samples.session(tmp_path / "kelp")
    watcher.look()
    samples.write(session, {"evalsite.json": json.dumps({"case": "Seaweed", "labels": {"commit": "c1"}})})
    watcher.look()
    assert [(run.case, run.label_map) for run in reported()] == [("Seaweed", {"commit": "c1"})]
