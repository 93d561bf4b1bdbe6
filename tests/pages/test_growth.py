"""A page asks no more of the database as a project grows, and what it keeps in memory is never stale."""

import re
from itertools import product

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dashboards import urls
from dashboards.models import Decision, Person, Topic
from dashboards.queries import lists
from dashboards.queries.filters import all_series
from dashboards.queries.frames import forget_frames
from dashboards.topics import changes, merging
from evaluations.models import Artifact, Original, Project, ReceiptLine, Run, Snapshot, Upload
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day, runs

VARIANTS = (
    *("runs/?sort=-overall", "runs/?q=day&page=2", "recommendations/?view=table", "trends/?rubric=skill"),
    *("compare/groups/?a-band=Good&b-band=Below+Standard", "shifts/?measure=infrastructure"),
)
WORDS = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr", "aeiou")]


def said(first, levels):
    return runs(
        levels,
        first,
        bugs=lambda n: [f"The reader dropped {n} sources", f"The reader choked on {WORDS[n]}"],
        recommendations=lambda n: ["Retry in the reader", f"Teach the reader {WORDS[n]}"],
        metrics=lambda n: {"sources_total": n % 9},
        overall_score=1,
    )


@pytest.fixture
def grow(ingest, cli, tmp_path):
    def add(first, levels, others):
        ingest(said(first, levels[:10]), "--label", f"commit={first}")
        ingest(said(first + 10, levels[10:]), "--label", f"commit={first + 10}")
        for n in range(first, first + others):
            ingest(samples.session(tmp_path / f"s{n}", key=f"s{n}", at="2025-06-01T10:00:00Z", graded=False))
            ingest({f"k{n}/SKILL.md": samples.skill_md(f"k{n}"), "eval-report.md": samples.skill_report(f"k{n}")})
            cli("evaluate", "output", samples.write(tmp_path, {f"{n}.csv": "A,B\n1,2\n"}) / f"{n}.csv", "--save")
        for kind in Topic.Kind.values:
            for topic in Topic.objects.filter(kind=kind, owner=None).order_by("pk")[: others * 2]:
                changes.change(topic, "admin", owner="admin" if topic.pk % 2 else f"Owner {topic.pk}")

    return add


def every_page():
    """Each route of the URL table, with the id of the first thing of its kind."""
    rows = {
        **dict.fromkeys(("runs", "shifts"), Run.objects),
        **{f"{kind}s": Topic.objects.filter(kind=kind) for kind in Topic.Kind.values},
        **{f"{kind}s": Artifact.objects.filter(kind=kind) for kind in ("session", "skill", "output")},
        **dict.fromkeys(("artifacts", "analyses", "stories"), Artifact.objects),
        **dict.fromkeys(("topics", "problems"), Topic.objects),
        "people": Person.objects,
        "versions": Snapshot.objects,
        "originals": Original.objects,
        "uploads": Upload.objects,
        "questions": ReceiptLine.objects,
    }
    routes = (str(entry.pattern).replace("<slug:kind>", "csv") for entry in urls.in_project)
    paths = [re.sub(r"(\w+)/<int:pk>", lambda m: f"{m[1]}/{rows[m[1]].earliest('pk').pk}", route) for route in routes]
    first = Run.objects.earliest("pk").pk
    return [*paths, *VARIANTS, f"compare/?run={first}&run={first + 1}"]


def queries(client, path):
    """With nothing in memory, and then again."""
    forget_frames()
    counts = []
    for _ in range(2):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(f"/p/default/{path}").status_code < 500
        counts.append(len(captured))
    return counts


def test_every_page_asks_a_fixed_number_of_queries(client, grow):
    grow(0, [8] * 10 + [4] * 10, 2)
    paths = every_page()
    few = {path: queries(client, path) for path in paths}
    grow(20, ([8] * 15 + [4] * 15) * 4, 6)
    assert len(client.get("/p/default/shifts/").context["shifts"]) > 5
    assert {path: queries(client, path) for path in paths} == few
    assert len(few) > 50


def test_one_more_upload_reads_only_its_own_runs(client, ingest):
    ingest(said(0, [8] * 20))
    client.get("/p/default/trends/")
    newest = Run.objects.latest("pk").pk
    ingest(said(20, [8]))
    with CaptureQueriesContext(connection) as captured:
        assert client.get("/p/default/trends/").context["total"] == 21
    loads = [query["sql"] for query in captured if '"scores"' in query["sql"]]
    assert loads
    assert all(f'"id" > {newest}' in sql for sql in loads)


def bug(title):
    return Topic.objects.get(title__contains=title, kind="bug")


def merge():
    merging.merge(bug(WORDS[3]), bug(WORDS[4]), "admin")


CHANGES = {
    "a later run": lambda project, ingest: ingest(said(40, [9])),
    "an earlier run": lambda project, ingest: ingest(said(-5, [2]), "--label", "model=old", "--subject", "other"),
    "a revision": None,
    "an exclusion": lambda project, ingest: edits.set_excluded(project, project.runs.filter(name="day-3"), True),
    "a label": lambda project, ingest: edits.relabel(project, project.runs.filter(name="day-10"), {"grader": "g"}),
    "a time": lambda project, ingest: edits.set_time(project.runs.get(name="day-3"), day(50)),
    "a deletion": lambda project, ingest: edits.delete_runs(project, project.runs.filter(name="day-3")),
    "an undo": lambda project, ingest: edits.undo(project.uploads.latest("pk")),
    "a merge": lambda project, ingest: merge(),
    "a split": lambda project, ingest: merging.split(bug("dropped").wordings.latest("pk"), "admin", exact=True),
    "an unmerge": lambda project, ingest: merging.undo(Decision.objects.get(), "admin"),
    "a new title": lambda project, ingest: changes.change(bug(WORDS[10]), "admin", title="Renamed"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_any_change_a_page_is_what_a_new_process_would_show(client, project, ingest, tmp_path, change):
    ingest(said(0, [8] * 10 + [4] * 10))
    ingest(samples.session(tmp_path / "kelp"))
    merging.merge(bug(WORDS[1]), bug(WORDS[2]), "admin")
    paths = ("", "runs/", "trends/", "shifts/", "bugs/", f"bugs/{bug('dropped').pk}/", "plan.md", "audit/", VARIANTS[4])

    def shown():
        pages = (client.get(f"/p/default/{path}").text for path in paths)
        return [re.sub(r"[A-Za-z0-9]{64}", "", page) for page in pages]  # The CSRF token differs each time.

    before = shown()
    if change == "a revision":
        assert ingest(samples.session(tmp_path / "again" / "kelp", graded=samples.reflection((2,) * 6)))["updated"]
    else:
        CHANGES[change](project, ingest)
    kept = shown()
    forget_frames()
    assert kept == shown()
    assert kept != before


def test_ranking_skills_takes_sqlite_as_many_steps_for_each_of_many_as_of_few(ingest, sqlite_steps):
    def steps_for_each(new_names):
        ingest({f"{name}/SKILL.md": samples.skill_md(name) for name in new_names})
        project = Project.objects.get()
        (series,) = all_series(project)
        with sqlite_steps() as ticks:
            ranked = list(lists.skills(project, "", series.runs))
        assert all(skill.latest for skill in ranked)
        return len(ticks) / len(ranked)

    few = steps_for_each(WORDS[:5])
    assert steps_for_each(WORDS[5:50]) < 1.5 * few
