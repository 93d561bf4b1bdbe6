import json
import tracemalloc
from copy import deepcopy

import pytest

from dashboards import demo
from evaluations.core.files import File
from evaluations.ingest.exports.export_file import read_export
from evaluations.models import Project, Run, Upload
from evaluations.services import edits
from tests import samples
from tests.loop.helpers import day
from tests.pipeline.helpers import comparable, mixed


@pytest.fixture
def rows(ingest, export, project, tmp_path, settings):
    assert ingest(mixed(tmp_path / "in"), "--label", "commit=1624959")["problems"] == []
    edits.set_excluded(project, project.runs.filter(name="heavy"), True)
    edits.set_time(project.runs.get(name="exact"), day(3))
    edits.relabel(project, project.runs.filter(rubric="skill"), {"rules_version": "", "team": "blå"})
    return export()


@pytest.fixture
def load(ingest):
    def run(rows, *options, into="copy"):
        content = rows if isinstance(rows, str | bytes) else json.dumps(rows)
        return ingest({"runs.json": content}, "--project", into, *options)

    return run


def counts(result):
    assert result["problems"] == []
    return result["created"], result["updated"], result["unchanged"]


def test_an_export_ingests_as_the_same_runs(rows, load, export):
    assert counts(load(rows)) == (len(rows), 0, 0)
    assert json.dumps(comparable(export("copy"))) == json.dumps(comparable(rows))
    assert any(row["previous"] for row in rows)
    assert {"metric_mismatch", "overall_mismatch", "weights_sum"} <= {f["code"] for r in rows for f in r["audit"]}


def test_twice_or_into_its_source_adds_nothing(rows, load, export):
    load(rows)
    for into in ("copy", "default"):
        assert counts(load(rows, into=into)) == counts(load(export("copy"), into=into)) == (0, 0, len(rows))
    assert export() == rows


def test_reread_keeps_them(rows, load, export, cli):
    load(rows)
    assert cli("reread", "--project", "copy", "--json").json == {"updated": 0, "unchanged": len(rows), "problems": []}
    assert comparable(export("copy")) == comparable(rows)


def test_the_files_may_follow_their_export(rows, load, ingest, export, tmp_path):
    load(rows)
    assert ingest(tmp_path / "in", "--project", "copy")["created"] == 0
    assert Run.objects.filter(project__slug="copy", rubric="reflect").exclude(snapshot=None).count() == 4
    assert counts(load(rows)) == (0, 0, len(rows))


def test_a_reflection_that_is_already_there_gains_its_sessions_metrics(ingest, load, export, tmp_path):
    session = samples.session(tmp_path / "kelp")
    ingest(session)
    ingest(session / "reflection.json", "--project", "copy")
    assert counts(load(export())) == (1, 1, 0)  # The new one is the rules run.
    assert [run["metrics"]["sources_total"] for run in export("copy")] == [3, 3]


def test_a_revised_run_updates_its_copy(ingest, load, export, tmp_path):
    ingest(samples.session(tmp_path / "kelp"))
    load(export())
    ingest(samples.session(tmp_path / "kelp", graded=samples.reflection((3,) * 6)))
    assert counts(load(export())) == (0, 1, 1)
    assert comparable(export("copy")) == comparable(export())


def test_a_skill_that_went_back_to_an_earlier_text_keeps_three_runs(ingest, load, export, settings):
    for body in ("Read it.", "Write it.", "Read it."):
        ingest({"tidy/SKILL.md": samples.skill_md(body=body)}, "--at", "2026-01-01")
    assert counts(load(export())) == (3, 0, 0)
    assert counts(load(export(), into="default")) == (0, 0, 3)


def test_the_demo_makes_the_round_trip(load, export, settings, tmp_path):
    settings.HOME = tmp_path
    rows = export(demo.load().slug)
    assert counts(load(rows)) == (len(rows), 0, 0)
    assert comparable(export("copy")) == comparable(rows)


def test_what_is_computed_is_not_trusted(rows, load, export):
    load([row | {"overall": 10, "band": "Excellent", "audit": [], "weights": {}} for row in rows])
    assert comparable(export("copy")) == comparable(rows)


def test_an_edited_score_is_another_run_with_its_own_overall(ingest, load, export):
    ingest({"a.json": samples.reflection()})
    (row,) = export()
    assert counts(load([row, row | {"scores": dict.fromkeys(row["scores"], 3)}])) == (2, 0, 0)
    assert [(run["overall"], run["band"]) for run in export("copy")] == [(7.2, "Good"), (3, "Poor")]


def test_an_upload_adds_labels_but_not_its_commit_and_can_be_undone(rows, load, export):
    load(rows[:1], "--label", "commit=other", "--label", "from=old")
    assert export("copy")[0]["labels"] == rows[0]["labels"] | {"from": "old"}
    edits.undo(Upload.objects.latest("pk"))
    assert export("copy") == []


SAVED = {
    "by PowerShell": lambda rows: json.dumps(rows, indent=4).replace("\n", "\r\n").encode("utf-16"),
    "with a mark": lambda rows: json.dumps(rows, ensure_ascii=False).encode("utf-8-sig"),
    "by jq": lambda rows: json.dumps(rows, indent=2, sort_keys=True).replace(".0,\n", ",\n"),
    "as lines": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "in a fence": lambda rows: f"```json\n{json.dumps(rows)}\n```\n",
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_it_is_the_same_however_it_was_saved(rows, load, export, save):
    load(save(rows))
    assert comparable(export("copy")) == comparable(rows)


@pytest.mark.parametrize("name", ["runs.json", "runs.zip", "runs.tgz"])
def test_it_may_be_over_the_limit_for_a_report(rows, cli, tmp_path, monkeypatch, name):
    text = cli("export").out
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", str(len(text) // 2))
    files = {"runs.json": text}
    samples.write(tmp_path, files | {"runs.zip": samples.zipped(files), "runs.tgz": samples.tarred(files)})
    assert counts(cli("ingest", tmp_path / name, "--project", "copy", "--json").json) == (len(rows), 0, 0)


def test_it_is_read_in_bounded_memory(ingest, export, tmp_path):
    ingest({"a.json": samples.reflection(notes="é" * 20_000)})
    path = samples.write(tmp_path, {"runs.json": json.dumps(export() * 600, ensure_ascii=False)}) / "runs.json"
    next(read_export(File.at(path), "runs.json"))
    tracemalloc.start()
    found = sum(len(item.runs) for item in read_export(File.at(path), "runs.json"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, peak < path.stat().st_size / 5) == (600, True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"scores": {', '"scores" {', "not valid JSON"),
        ('"}},', '"},', "not valid JSON"),
        ('{"evalsite_export"', '"evalsite_export"', "not valid JSON"),
        ('"rubric": "reflect"', '"rubric": "mood"', "none of reflect"),
        ('"coverage": 6', '"coverage": 60', "scores.coverage"),
        ('"coverage": 6', '"coverage": NaN', "not a finite number"),
        ('"coverage": 6,', "", "must be exactly"),
        ('"evalsite_export": 1', '"evalsite_export": 2', "Upgrade"),
        ('"warnings": []', '"warnings": ' + "[" * 5000 + "]" * 5000, "nesting"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_is_named_and_the_rest_go_on(ingest, load, cli, old, new, cause):
    ingest({f"{n}.json": samples.reflection(name=n) for n in "abc"})
    lines = cli("export").out.split("\n")
    lines[2] = lines[2].replace(old, new, 1)
    result = load("\n".join(lines))
    (problem,) = result["problems"]
    assert (result["created"], problem["message"][:5], cause in problem["message"]) == (2, "Row 2", True)


def test_a_cut_off_export_says_so(rows, load, cli):
    result = load(cli("export").out[:-200])
    assert (result["created"], "cut off" in result["problems"][-1]["message"]) == (len(rows) - 1, True)


def test_endless_junk_is_given_up_on():
    items = list(read_export(File.of("a.json", b'[{"evalsite_export": 1}' + b",1" * 50_000 + b"]"), "a.json"))
    assert (len(items), "not read past row 10,000" in items[-1].problems[0].message) == (10_001, True)


def mangled(row, junk):
    """The row with each field in turn, at any depth, replaced."""

    def paths(value, path):
        inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        for key, child in list(inner)[: 2 if path in (("metrics",), ("scores",), ("justifications",)) else None]:
            yield (*path, key)
            yield from paths(child, (*path, key))

    extra = [("details", key) for key in ("steps", "spread", "provenance", "other", "failures", "screenshots")]
    for *parents, last in [*paths(row, ()), *extra]:
        copy = target = deepcopy(row)
        for key in parents:
            target = target[key]
        target[last] = junk
        yield copy


@pytest.mark.parametrize("junk", [None, -1e308, "\0\ud800", [{"a": [None]}]], ids=ascii)
def test_no_mangled_row_breaks_a_page(rows, load, client, cli, junk):
    chosen = {row["rubric"]: row for row in reversed(rows) if row["judge"] == "reported"}
    result = load([copy for row in chosen.values() for copy in mangled(row, junk)])
    assert [p["message"] for p in result["problems"] if "Evalsite failed" in p["message"]] == []
    copy = Project.objects.get(slug="copy")
    pages = ["", "runs/", "audit/", "bugs/", "runs.csv", *(f"trends/?rubric={rubric}" for rubric in chosen)]
    distinct = {json.dumps(run.revision.content): run for run in copy.runs.select_related("revision", "project")}
    urls = [f"/p/copy/{page}" for page in pages] + [run.get_absolute_url() for run in distinct.values()]
    assert {client.get(url).status_code for url in urls} == {200}
    assert len(cli("export", "--project", "copy").json) == result["created"] > 0
