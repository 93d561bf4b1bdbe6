from evaluations.ingest.discovery import reports
from evaluations.ingest.storage.runs import write
from evaluations.models import Artifact, Run
from tests import samples
from tests.ingest.helpers import column, counts, file

GOOD = {"good.md": samples.critic_report()}


def names(notices):
    return sorted(path.rpartition("/")[2] for path in column(notices, "path"))


def test_bad_reports_are_named_and_the_rest_stored(ingest):
    bad = {"cut.json": samples.reflection()[:600], "range.json": samples.reflection((80, 7, 6, 8, 9, 4))}
    answer = ingest(GOOD | bad | {"todo.md": "# Shopping", "package.json": "{}", "photo.png": samples.PNG})
    assert (counts(answer), names(answer["problems"])) == ((1, 0, 0), ["cut.json", "range.json"])


def test_a_session_with_a_cut_off_reflection_is_stored_ungraded(ingest, tmp_path):
    answer = ingest(samples.session(tmp_path / "kelp", graded=samples.reflection()[:600]))
    assert (counts(answer["sessions"]), names(answer["problems"])) == ((1, 0, 0), ["reflection.json"])


def test_a_readers_own_fault_costs_one_file(ingest, monkeypatch):
    read = reports.read_reports
    monkeypatch.setattr(reports, "read_reports", lambda data, *more: {}["fault"] if data == b"odd" else read(data))
    answer = ingest(GOOD | {"a.md": "odd"})
    assert (counts(answer), names(answer["problems"])) == ((1, 0, 0), ["a.md"])


def test_an_item_that_cannot_be_stored_leaves_nothing(ingest, monkeypatch, tmp_path, stored_files):
    derive = write.derive
    monkeypatch.setattr(
        write, "derive", lambda run, found, joins: {}["fault"] if found[0].snapshot else derive(run, found)
    )
    samples.session(tmp_path / "kelp")
    answer = ingest(samples.write(tmp_path, GOOD))
    assert (names(answer["problems"]), Run.objects.get().name, Artifact.objects.count()) == (["kelp"], "good.md", 0)
    assert stored_files() == [GOOD["good.md"].encode()]


def test_paths_that_cannot_be_read_do_not_block_the_rest(cli, project, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    bad = [tmp_path / "gone", tmp_path / "loop", tmp_path / ("x" * 300)]
    outcome = cli("ingest", *bad, file(tmp_path, "good.md", GOOD["good.md"]), "--json")
    assert (outcome.status, outcome.json["created"]) == (2, 1)
    assert column(outcome.json["problems"], "path") == list(map(str, bad))
