"""How soon, and in how much memory, an input just past each default limit is refused."""

import gzip
import io
import os
import resource
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

from evaluations.core import limits

_PIECE = 16 * limits.MIB
_PIECES = limits.UNPACKED_BYTES.default // _PIECE + 1


def _names() -> list[str]:
    return [f"runs/{number // 500}/notes/note-{number}.md" for number in range(limits.FILES.default + 1)]


def _header(name: str, size: int = 0) -> bytes:
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def _many_in_zip(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name in _names():
            archive.writestr(name, b"")


def _many_in_tar(path: Path) -> None:
    with gzip.open(path, "wb", compresslevel=1) as archive:
        archive.writelines(map(_header, _names()))
        archive.write(bytes(1024))


def _large_zip(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(_PIECES):
            archive.writestr(f"{number}.md", b"")
            archive.infolist()[-1].file_size = _PIECE  # Only the stated sizes are read before the refusal.


def _large_tar(path: Path) -> None:
    piece = gzip.compress(b"x" * _PIECE)
    with path.open("wb") as archive:
        for number in range(_PIECES):
            archive.write(gzip.compress(_header(f"{number}.md", _PIECE)) + piece)
        archive.write(gzip.compress(bytes(1024)))


def _large_report(path: Path) -> None:
    path.write_bytes(b" " * (limits.REPORT_BYTES.default + 1))


def _deep_zip(path: Path) -> None:
    content = b"Innermost."
    for level in range(limits.ARCHIVE_DEPTH.default + 1):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("inner.zip" if level else "note.md", content)
        content = buffer.getvalue()
    path.write_bytes(content)


CASES = (
    ("files.zip", _many_in_zip, limits.FILES),
    ("files.tar.gz", _many_in_tar, limits.FILES),
    ("size.zip", _large_zip, limits.UNPACKED_BYTES),
    ("size.tar.gz", _large_tar, limits.UNPACKED_BYTES),
    ("reflection.json", _large_report, limits.REPORT_BYTES),
    ("deep.zip", _deep_zip, limits.ARCHIVE_DEPTH),
)


def _command(path: Path) -> str:
    from django.core.management import call_command

    output = io.StringIO()
    with suppress(SystemExit):
        call_command("ingest", str(path), "--json", stdout=output)
    return output.getvalue()


def _upload(path: Path) -> str:
    from django.core.files import File

    from evalsite.runtime import tasks
    from evaluations.ingest import staging
    from evaluations.models import Job, Project, Upload

    upload = Upload(project=Project.named("default"))
    with path.open("rb") as stream:
        staging.accept(upload, [File(stream, path.name)])
    tasks.run_job(Job.objects.get(kind="upload").pk)
    return " ".join([Job.objects.get(kind="upload").error, *upload.lines.values_list("message", flat=True)])


def _measure(route: Callable[[Path], str], path: Path, setting: str) -> tuple[float, float, float]:
    """Seconds in all, seconds from the crossing to the answer, and the process's peak in MB."""
    import django
    from django.core.management import call_command

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EVALSITE_HOME=home, DJANGO_SETTINGS_MODULE="evalsite.settings")
        os.environ.update(DATABASE_URL="", CELERY_BROKER_URL="", EVALSITE_STORAGE="", EVALSITE_STORAGE_OPTIONS="")
        django.setup()
        from evaluations.models import Artifact, Run

        call_command("migrate", verbosity=0)
        crossings, exceeded = [], limits.Limit.exceeded

        def noting(limit: limits.Limit, line: int | None = None) -> Exception:
            crossings.append(time.monotonic())
            return exceeded(limit, line)

        with patch.object(limits.Limit, "exceeded", noting):
            started = time.monotonic()
            answer = route(path)
            ended = time.monotonic()
        assert setting in answer, answer
        kept = [file for file in Path(home, "files").rglob("*") if file.is_file()]
        assert not (kept or Run.objects.exists() or Artifact.objects.exists()), "Something was stored."
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return ended - started, ended - crossings[0], peak / 1e6


def _in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that each peak of memory is its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    print(f"{'Input':<18}{'Route':<10}{'In all':>10}{'After crossing':>17}{'Peak':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        for name, write, limit in CASES:
            path = Path(scratch, name)
            _in_new_process(write, path)
            for label, route in (("command", _command), ("upload", _upload)):
                total, after, peak = _in_new_process(_measure, route, path, limit.setting)
                print(f"{name:<18}{label:<10}{total:>8.2f} s{after:>15.2f} s{peak:>7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
