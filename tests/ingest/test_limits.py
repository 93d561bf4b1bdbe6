import io
import tarfile

import pytest

from evaluations.core.errors import LimitExceeded
from evaluations.ingest.archives.streams import Spool
from evaluations.models import Run, Upload
from tests import samples
from tests.ingest.helpers import counts, file, problems, run_counts

THREE = {f"{n}.md": samples.critic_report(weakness=f"Fault {n}") for n in range(3)}
SIZE = sum(map(len, THREE.values()))
LIMITS = [("EVALSITE_MAX_FILES", 3), ("EVALSITE_MAX_UNPACKED_BYTES", SIZE)]


@pytest.mark.parametrize("pack", [samples.zipped, samples.tarred])
@pytest.mark.parametrize(("setting", "needed"), LIMITS)
def test_an_archive_is_read_at_a_limit_and_refused_past_it(ingest, monkeypatch, tmp_path, pack, setting, needed):
    archive = file(tmp_path, "archive", pack(THREE))
    monkeypatch.setenv(setting, str(needed - 1))
    assert setting in ingest(archive)["problems"][0]["message"]
    monkeypatch.setenv(setting, str(needed))
    assert counts(ingest(archive)) == (3, 0, 0)


@pytest.mark.parametrize(("setting", "enough_for_one"), [("EVALSITE_MAX_FILES", 6), LIMITS[1]])
def test_an_uploads_archives_share_its_limits(upload, monkeypatch, stored_files, setting, enough_for_one):
    monkeypatch.setenv(setting, str(enough_for_one))
    done = upload({"a.zip": samples.zipped(THREE), "b.tgz": samples.tarred(THREE)})
    assert (done.status, Run.objects.count(), stored_files()) == ("failed", 0, [])
    assert setting in done.job.error


@pytest.mark.parametrize("setting", ["EVALSITE_MAX_UPLOAD_BYTES", "EVALSITE_MAX_FILES"])
def test_too_large_an_upload_is_not_accepted(stage, monkeypatch, stored_files, setting):
    monkeypatch.setenv(setting, "2")
    with pytest.raises(LimitExceeded, match=setting):
        stage(THREE)
    assert (Upload.objects.count(), stored_files()) == (0, [])


@pytest.mark.parametrize("path", ["a/b/c/d/e/f/review.md", "long" * 1000])
def test_deep_and_long_paths_count_towards_the_files(inspect, monkeypatch, tmp_path, path):
    monkeypatch.setenv("EVALSITE_MAX_FILES", "5")
    (problem,) = inspect(file(tmp_path, "a.tgz", samples.tarred({path: ""})))["problems"]
    assert "EVALSITE_MAX_FILES" in problem["message"]


def test_a_tar_past_a_limit_is_refused_before_any_of_it_is_written_out(inspect, monkeypatch, tmp_path):
    written = []
    monkeypatch.setattr(Spool, "keep", written.append)
    monkeypatch.setenv("EVALSITE_MAX_FILES", "3")
    (problem,) = inspect(file(tmp_path, "a.tgz", samples.tarred({"long" * 50: "Text."} | THREE)))["problems"]
    assert ("EVALSITE_MAX_FILES" in problem["message"], written) == (True, [])


def test_a_swollen_tar_header_counts_as_content(inspect, monkeypatch, tmp_path):
    member, buffer = tarfile.TarInfo("empty.md"), io.BytesIO()
    member.pax_headers = {"comment": "x" * 50_000}
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(member)
    monkeypatch.setenv("EVALSITE_MAX_UNPACKED_BYTES", "20000")
    (problem,) = inspect(file(tmp_path, "a.tar", buffer.getvalue()))["problems"]
    assert "EVALSITE_MAX_UNPACKED_BYTES" in problem["message"]


def test_too_large_a_report_is_refused_and_the_rest_stored(upload, monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", "600")
    done = upload({"runs/reflection.json": samples.reflection(), "runs/review.md": samples.critic_report()})
    assert run_counts(done) == (1, 0, 0)
    assert "EVALSITE_MAX_REPORT_BYTES" in problems(done)["runs/reflection.json"]


def test_a_zip_in_a_zip_is_the_deepest_that_opens(upload):
    third = samples.zipped({"0.md": THREE["0.md"]})
    second = samples.zipped({"1.md": THREE["1.md"], "c.zip": third})
    done = upload({"a.zip": samples.zipped({"b.zip": second})})
    assert list(Run.objects.values_list("name", flat=True)) == ["1.md"]
    assert "EVALSITE_MAX_ARCHIVE_DEPTH" in problems(done)["a.zip/b.zip/c.zip"]
