import io
import struct
import zipfile
from datetime import UTC, datetime, timedelta

from evaluations.models import Run
from tests import samples
from tests.ingest.helpers import file

DATED = samples.reflection(date="2026-03-03")


def timed(runs):
    (run,) = runs
    return run["occurred_at"], run["time_source"]


def test_a_given_time_comes_first_and_is_stored_in_utc(ingest, exported, tmp_path):
    ingest(samples.session(tmp_path / "kelp"), "--at", "2026-06-01T12:00+02:00")
    assert timed(exported("reported")) == ("2026-06-01T10:00:00Z", "given")


def test_then_the_database(inspect, tmp_path):
    session = samples.session(tmp_path / "kelp-2026-04-04", graded=DATED)
    assert timed(inspect(session)["runs"]) == ("2026-02-01T10:00:00Z", "database")


def test_then_the_reports_own_date(inspect, tmp_path):
    session = samples.session(tmp_path / "kelp-2026-04-04", at=None, graded=DATED)
    assert timed(inspect(session)["runs"]) == ("2026-03-03T00:00:00Z", "report")


def test_then_a_date_in_the_directorys_name(inspect, tmp_path):
    path = file(tmp_path, "kelp-2026-04-04/reflection.json", samples.reflection())
    assert timed(inspect(path)["runs"]) == ("2026-04-04T00:00:00Z", "name")


def test_then_the_modification_time(inspect, tmp_path):
    path = file(tmp_path, "reflection.json", samples.reflection(), "2026-05-05T05:05:05Z")
    assert timed(inspect(path)["runs"]) == ("2026-05-05T05:05:05Z", "file")


def test_then_the_upload(upload):
    upload({"reflection.json": samples.reflection()})
    run = Run.objects.get()
    assert run.time_source == "upload"
    assert datetime.now(UTC) - run.occurred_at < timedelta(minutes=5)


def test_a_zips_unix_time_beats_its_local_time(inspect, tmp_path):
    member, buffer = zipfile.ZipInfo("review.md", (2026, 5, 5, 14, 0, 0)), io.BytesIO()
    member.extra = struct.pack("<HHBI", 0x5455, 5, 1, int(datetime(2026, 5, 5, 5, tzinfo=UTC).timestamp()))
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(member, samples.critic_report())
    assert timed(inspect(file(tmp_path, "a.zip", buffer.getvalue()))["runs"]) == ("2026-05-05T05:00:00Z", "file")


def test_an_ambiguous_date_is_a_problem_and_is_not_guessed(ingest, exported):
    (problem,) = ingest({"eval-report.md": samples.skill_report(date="03/04/2026")})["problems"]
    assert "ambiguous" in problem["message"]
    assert exported()[0]["time_source"] == "file"


def test_a_revision_keeps_the_given_time(ingest, exported, tmp_path):
    ingest(samples.session(tmp_path / "kelp"), "--at", "2026-06-01")
    ingest(samples.session(tmp_path / "kelp", sources=4))
    assert timed(exported("reported")) == ("2026-06-01T00:00:00Z", "given")
