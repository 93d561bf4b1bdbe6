"""`python -m tests.operating.stored.make COMMIT` records a release. Run it once, in a checkout of that commit."""

import gzip
import os
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests import processes, samples

SECRET = "synthetic-and-public-so-never-serve-this-data"


def _session(root, number, report_quality=8):
    texts = ("The search repeats itself", "Searches are repeated", "Tang på bunnen", f"Lost {number + 2} rows")
    bugs = [{"description": text, "reproduction": "Run it.", "classification": "pipeline_bug"} for text in texts]
    advice = [{"title": "Remember earlier searches", "file": "scripts/search.py"}]
    scores, name = (8, 7, 6 + number, report_quality, 9, 4), f"kelp-{number}"
    graded = samples.reflection(scores, name=name, bugs=bugs[number:], recommendations=advice, overall_score=9.5)
    return samples.session(root / name, f"s-{number}", f"2026-02-0{number + 1}T10:00:00Z", graded=graded)


def _files(root):
    for number in range(3):
        _session(root, number)
    reports = {
        "kelp-0/reflection.md": "# Reflection\n\nThe searches were narrow, and the report is fair.\n",
        "skills/tidy/SKILL.md": samples.skill_md(),
        "skills/tidy/eval-report.md": samples.skill_report(),
        "skills/retired/SKILL.md": "---\nname: retired\n---\n\nIt has no description.\n",
        "result.json": samples.result_report(),
        "review.md": samples.critic_report() + samples.re_evaluation(),
        "run.log": samples.sprint_verdict("REJECTED"),
        "shots/one.png": samples.PNG,
    }
    return samples.write(root, reports)


def _pack_home(home, archive, scratch):
    with closing(sqlite3.connect(home / "evalsite.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(scratch / "copy")])
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(scratch / "copy", "evalsite.sqlite3")
        packed.add(home / "secret", "secret")
        packed.add(home / "files", "files")


def main(folder, scratch):
    home = scratch / "home"
    home.mkdir()
    (home / "secret").write_text(SECRET)
    os.environ.pop("EVALSITE_TEST_ON", None)

    def run(*arguments):
        done = processes.run(home, *arguments, EVALSITE_SIMILARITY="tfidf")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def python(code):
        return run("shell", "--verbosity", "0", "--command", code)

    run("ingest", _files(scratch / "runs").name, "--label", "commit=abc1234", "--label", "Zone=nørd")
    revised = _session(scratch / "revised", 2, report_quality=5)
    run("ingest", revised.relative_to(scratch), "--label", "commit=def5678")
    run("ingest", "runs/result.json", "--project", "second")
    run("token", "create", "ci", "--role", "admin", "--name", "CI")
    python(f"from {__package__}.filling import fill; fill()")
    folder.mkdir()
    run("backup", folder / "backup.tar.gz")
    (folder / "export.json.gz").write_bytes(gzip.compress(run("export").encode(), mtime=0))
    _pack_home(home, folder / "home.tar.gz", scratch)
    described = python(f"from {__package__}.interface import describe; print(describe(), end='')")
    (folder / "interface.txt").write_text(described)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(__file__).parent / sys.argv[1], Path(temporary))
