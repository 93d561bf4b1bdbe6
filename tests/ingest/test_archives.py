import io
import stat
import tarfile
import zipfile

import pytest

from tests import samples
from tests.ingest.helpers import column, counts, file, problems, run_counts

REVIEW = {"review.md": samples.critic_report()}
TWO = REVIEW | {"second.md": samples.critic_report(weakness="Slow")}
PACKERS = {
    "plain.zip": samples.zipped,
    "finder.zip": lambda files: samples.zipped(
        files | {"__MACOSX/kelp/._reflection.json": b"\0\5", "kelp/.DS_Store": b"\0", "kelp/._state.db": b"\0"}
    ),
    "windows.ZIP": lambda files: samples.zipped({path.replace("/", "\\"): data for path, data in files.items()}),
    "ci.zip": lambda files: samples.zipped({"out/inner.zip": samples.zipped(files)}),
    "ci-tar.zip": lambda files: samples.zipped({"inner.tar.gz": samples.tarred(files)}),
    "zip-in.tar.gz": lambda files: samples.tarred({"inner.zip": samples.zipped(files)}),
    "a.tar": lambda files: samples.tarred(files, "w"),
    "a.tar.gz": samples.tarred,
    "a.tar.bz2": lambda files: samples.tarred(files, "w:bz2"),
    "a.tar.xz": lambda files: samples.tarred(files, "w:xz"),
    "no-suffix": samples.zipped,
}


@pytest.mark.parametrize("name", PACKERS)
def test_an_archived_session_is_the_same_as_its_folder(ingest, upload, tmp_path, name):
    session = samples.session(tmp_path / "kelp")
    archive = PACKERS[name](samples.files_of(session, "kelp/"))
    answer = ingest(file(tmp_path, name, archive))
    assert (counts(answer), answer["problems"]) == ((2, 0, 0), [])
    assert (counts(ingest(session)), run_counts(upload({name: archive}))) == ((0, 0, 2), (0, 0, 2))


def test_a_session_zipped_with_no_wrapper_takes_the_archives_name(inspect, tmp_path):
    archive = samples.zipped(samples.files_of(samples.session(tmp_path / "kelp")))
    assert column(inspect(file(tmp_path, "seaweed.zip", archive))["runs"], "name") == ["seaweed"]


def test_finders_unmarked_utf8_names_are_read(inspect, tmp_path):
    archive = samples.zipped({"skills/cafXX/SKILL.md": samples.skill_md()}).replace(b"cafXX", "café".encode())
    assert column(inspect(file(tmp_path, "a.zip", archive))["skills"], "path") == ["skills/café"]


CUT_OFF = {
    "empty.zip": b"",
    "half.zip": samples.zipped(TWO)[:-30],
    "checksum.tar.gz": samples.tarred(TWO)[:-4],
    "half.tar.bz2": samples.tarred(TWO, "w:bz2")[:-40],
    "half.tar.xz": samples.tarred(TWO, "w:xz")[:-40],
    "in-a-file.tar": samples.tarred(TWO, "w")[:600],
    "between-files.tar": samples.tarred(TWO, "w")[:1024],
    "in-a-header.tar": samples.tarred(TWO, "w")[:1100],
}


@pytest.mark.parametrize("name", CUT_OFF)
def test_a_cut_off_archive_is_refused_whole(inspect, tmp_path, name):
    answer = inspect(file(tmp_path, name, CUT_OFF[name]))
    (problem,) = answer["problems"]
    assert (answer["runs"], problem["path"]) == ([], str(tmp_path / name))
    assert "cut off" in problem["message"]


def test_a_damaged_archive_does_not_block_the_one_beside_it(upload):
    done = upload({"bad.zip": CUT_OFF["half.zip"], "good.zip": samples.zipped(REVIEW)})
    assert (run_counts(done), list(problems(done))) == ((1, 0, 0), ["bad.zip"])


def test_a_database_damaged_in_its_zip_does_not_lose_the_reflection(ingest, tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in samples.files_of(samples.session(tmp_path / "kelp")).items():
            archive.writestr(path, data)
    answer = ingest(file(tmp_path, "a.zip", buffer.getvalue().replace(b"SQLite format", b"SQLite f0rmat")))
    assert (counts(answer), column(answer["problems"], "path")) == ((2, 0, 0), [f"{tmp_path}/a.zip/state.db"])


@pytest.mark.parametrize("pack", [samples.zipped, samples.tarred])
@pytest.mark.parametrize("path", ["../out.md", "a/../../out.md", "..\\out.md"])
def test_a_path_that_leaves_an_archive_is_left_out(upload, pack, path):
    done = upload({"archive": pack(REVIEW | {path: TWO["second.md"]})})
    assert (run_counts(done), list(problems(done))) == ((1, 0, 0), [f"archive/{path}"])


def test_a_path_that_leaves_a_dropped_folder_is_left_out(upload):
    done = upload(REVIEW | {"../out.md": TWO["second.md"]})
    assert (run_counts(done), list(problems(done))) == ((1, 0, 0), ["../out.md"])


def test_an_absolute_path_stays_inside_its_archive(inspect, tmp_path):
    target = tmp_path / "out.md"
    answer = inspect(file(tmp_path, "a.tgz", samples.tarred({str(target): samples.critic_report()})))
    assert (column(answer["runs"], "path"), target.exists()) == ([f"{tmp_path}/a.tgz{target}"], False)


def zip_with_link(target):
    buffer, link = io.BytesIO(samples.zipped({"text.bin": samples.skill_md()})), zipfile.ZipInfo("tidy/SKILL.md")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr(link, target)
    return buffer.getvalue()


def tar_with_link(target):
    buffer, link = io.BytesIO(samples.tarred({"text.md": samples.skill_md()}, "w")), tarfile.TarInfo("tidy/SKILL.md")
    link.type, link.linkname = tarfile.SYMTYPE, target
    with tarfile.open(fileobj=buffer, mode="a") as archive:
        archive.addfile(link)
    return buffer.getvalue()


@pytest.mark.parametrize(("pack", "inside"), [(zip_with_link, "../text.bin"), (tar_with_link, "../text.md")])
def test_links_are_followed_only_inside_their_archive(inspect, tmp_path, pack, inside):
    outside = file(tmp_path, "private.md", samples.skill_md("private"))
    answers = [inspect(file(tmp_path, "archive", pack(to))) for to in (inside, str(outside), "../../private.md")]
    assert [column(answer["skills"], "name") for answer in answers] == [["tidy"], [], []]
    assert [len(answer["skipped"]) for answer in answers] == [0, 1, 1]


def test_links_on_disk_are_followed_only_inside_what_was_given(inspect, tmp_path):
    given = samples.write(tmp_path / "given", REVIEW)
    (given / "out.md").symlink_to(file(tmp_path, "private.md", TWO["second.md"]))
    (given / "loop").symlink_to(given)
    answer = inspect(given)
    assert (column(answer["runs"], "name"), column(answer["skipped"], "path")) == (["review.md"], [f"{given}/out.md"])
