"""Static files, collected into the home on start so that no install step is needed."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import BaseFinder, get_finders
from django.core.files.storage import FileSystemStorage
from django.core.management import call_command

from evalsite import home

_LIBRARIES = {
    "plotly.min.js": ("plotly", "package_data"),
    "htmx-2.min.js": ("django_htmx", "static/django_htmx"),
    **dict.fromkeys(("swagger-ui-bundle.js", "swagger-ui.css", "swagger-ui.css.map"), ("ninja", "static/ninja")),
}


class LibraryFinder(BaseFinder):
    """The scripts and styles that come in Python packages, without the megabytes beside them."""

    def find(self, path: str, find_all: bool = False, **kwargs: Any) -> Any:
        matches = [storage.path(name) for name, storage in self.list(None) if name == path]
        return matches[0] if matches and not find_all else matches

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, FileSystemStorage]]:
        for name, (package, folder) in _LIBRARIES.items():
            spec = find_spec(package)
            if spec and spec.origin:
                yield name, FileSystemStorage(Path(spec.origin).parent / folder)


def collect() -> None:
    sources = sorted(storage.path(name) for finder in get_finders() for name, storage in finder.list([]))
    state = "\n".join(f"{source} {Path(source).stat().st_mtime_ns}" for source in sources)
    stamp = settings.HOME / "static.stamp"
    with home.lock():
        if not (stamp.exists() and stamp.read_text() == state and settings.STATIC_ROOT.is_dir()):
            call_command("collectstatic", interactive=False, clear=settings.STATIC_ROOT.is_dir(), verbosity=0)
            stamp.write_text(state)
