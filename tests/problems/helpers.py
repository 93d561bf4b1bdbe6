import sqlite3
from contextlib import closing

from dashboards.models import Topic
from tests import samples
from tests.loop.helpers import day, runs

FOUR_WAYS = (
    ("Five papers that were fetched have no text.", "The metrics give sources_orphaned=5."),
    ("`sources_orphaned` is 3: rows point at nothing.", ""),
    ("Readers were handed empty inputs.", "Compare sources_downloaded with sources_orphaned."),
    ("The downloader reports success too early (metrics.sources_orphaned).", "ls sources/"),
)


def bug(description, reproduction=""):
    return {"description": description, "reproduction": reproduction}


def advice(title, metric="", file="fetch.py", now="", wanted=""):
    fields = {"metric_to_watch": metric, "current_behavior": now, "desired_behavior": wanted}
    return {"title": title, "file": file, **fields}


def reports(*said, first=0, **more):
    """A lone reflection a day, each with a list of bugs and recommendations."""

    def of_kind(field):
        return lambda n: [item for item in said[n - first] if field in item]

    return runs([7] * len(said), first, bugs=of_kind("description"), recommendations=of_kind("title"), **more)


def session_losing_files(folder, number, **said):
    """A session in which the rules find a source with no file."""
    graded = samples.reflection(name=folder.name, **said)
    samples.session(folder, key=f"s{number}", at=day(number).isoformat(), graded=graded)
    with closing(sqlite3.connect(folder / "state.db")) as database, database:
        database.execute(
            "UPDATE sources SET status = 'downloaded', content_file = 'sources/src-3.md' WHERE id = 'src-3'"
        )
    return folder


def topic(words):
    return Topic.objects.get(title__contains=words)


def titles(cli, *options):
    return [entry["title"] for entry in cli("next", "--json", *options).json]
