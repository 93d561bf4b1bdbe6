"""Where a run's case comes from, and how people change it."""

import json

import pytest

from evaluations.models import Run
from evaluations.services import edits
from tests import samples


def note(**fields):
    return json.dumps(fields)


def cases(project):
    return sorted(project.runs.filter(judge="reported").values_list("case", flat=True))


def test_each_source_of_a_case_wins_over_the_next(ingest, project, tmp_path):
    folder = samples.session(tmp_path / "kelp")
    ingest(folder)
    assert cases(project) == ["How fast does kelp grow?"]
    (folder / "reflection.json").write_text(samples.reflection(case="stated"))
    ingest(folder)
    assert cases(project) == ["stated"]
    (folder / "evalsite.json").write_text(note(case="noted"))
    ingest(folder)
    assert cases(project) == ["noted"]
    ingest(folder, "--case", "typed")
    assert cases(project) == ["typed"]
    edits.set_case(project, project.runs.all(), "edited")
    ingest(folder, "--case", "typed again")
    assert cases(project) == ["edited"]


@pytest.mark.parametrize("name", ["heat-pumps", "heat-pumps-2026-03-01", "2026-03-01_heat-pumps"])
def test_a_lone_reflection_is_of_its_directory_less_any_date(ingest, cli, project, tmp_path, name):
    ingest(samples.write(tmp_path, {"a.json": samples.reflection(name=name)}))
    assert cases(project) == [cli("inspect", tmp_path, "--json").json["runs"][0]["case"]] == ["heat-pumps"]


def test_a_skill_report_has_no_case(ingest, project):
    ingest({"a.md": samples.skill_report()})
    assert cases(project) == [""]


def test_letter_case_and_spacing_do_not_tell_cases_apart(ingest, cli):
    spellings = ("Heat pumps", " heat\t PUMPS ", "tides")
    ingest({f"{n}.json": samples.reflection(name=str(n), case=case) for n, case in enumerate(spellings)})
    assert len(cli("trend", "--case", "HEAT  pumps", "--json").json["points"]) == 2
    assert len(cli("export", "--case", "heat pumps", "--format", "json").json) == 2


def test_the_nearest_note_wins_and_flags_win_over_it(ingest, cli):
    files = {
        "evalsite.json": note(case="outer", labels={"commit": "a", "model": "m", "team": "t"}, metrics={"cost_usd": 1}),
        "one/evalsite.json": note(case="inner", subject="s", labels={"commit": "b"}, metrics={"cost_usd": 14.2}),
        "one/a.json": samples.reflection(name="one"),
        "two/a.json": samples.reflection(name="two"),
    }
    assert ingest(files, "--label", "team=flag")["problems"] == []
    runs = {run["name"]: run for run in cli("export", "--format", "json").json}
    facts = {n: (r["case"], r["subject"], r["labels"], r["metrics"]["cost_usd"]) for n, r in runs.items()}
    assert facts == {
        "one": ("inner", "s", {"commit": "b", "model": "m", "team": "flag"}, 14.2),
        "two": ("outer", "", {"commit": "a", "model": "m", "team": "flag"}, 1),
    }


def test_a_note_above_the_named_folder_and_one_in_an_archive_count(ingest, project, tmp_path):
    inner = {"z/evalsite.json": note(case="zipped"), "z/a.json": samples.reflection(name="z")}
    files = {"evalsite.json": note(case="above"), "in/a.json": samples.reflection(), "in/z.zip": samples.zipped(inner)}
    ingest(samples.write(tmp_path, files) / "in")
    assert cases(project) == ["above", "zipped"]


def test_a_sessions_note_reaches_every_judge_and_sending_it_twice_changes_nothing(ingest, cli, project, tmp_path):
    folder = samples.write(
        samples.session(tmp_path / "kelp"), {"evalsite.json": note(case="k", labels={"commit": "a"})}
    )
    ingest(folder)
    assert cli("evaluate", "session", folder, "--save").status in (0, 1)
    assert {(run.judge, run.case, run.label_map["commit"]) for run in Run.objects.all()} == {
        ("reported", "k", "a"),
        ("rules", "k", "a"),
    }
    again = ingest(folder)
    assert (again["created"], again["updated"]) == (0, 0)


def test_a_note_added_later_describes_stored_runs_and_can_be_undone(ingest, project, tmp_path):
    folder = samples.write(tmp_path, {"a.json": samples.reflection()})
    ingest(folder)
    ingest(samples.write(folder, {"evalsite.json": note(case="k", labels={"commit": "a"}, metrics={"cost_usd": 2})}))
    run = project.runs.get()
    assert (run.case, run.label_map, run.numbers) == ("k", {"commit": "a"}, {"cost_usd": 2})
    edits.undo(project.uploads.latest("pk"))
    run = project.runs.get()
    assert (run.case, run.label_map, run.numbers) == ("kelp", {}, {})


def test_a_new_commit_over_a_folder_of_old_runs_labels_only_the_new_ones(ingest, project, tmp_path):
    for commit in "ab":
        files = {"evalsite.json": note(labels={"commit": commit}), f"{commit}.json": samples.reflection(name=commit)}
        ingest(samples.write(tmp_path, files))
    assert {run.name: run.label_map["commit"] for run in project.runs.all()} == {"a": "a", "b": "b"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"case": ', "read without it"),
        ("[1]", "one JSON object"),
        ('{"commit": "a"}', "A commit goes under labels"),
        ('{"labels": ["a"]}', "must be an object"),
        ('{"metrics": {"cost_usd": "dear"}}', "must be a number"),
    ],
)
def test_a_bad_note_is_named_and_its_runs_are_kept(ingest, content, cause):
    result = ingest({"evalsite.json": content, "a.json": samples.reflection()})
    (problem,) = result["problems"]
    assert (result["created"], problem["path"].endswith("evalsite.json"), cause in problem["message"]) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_note_as_people_save_it(ingest, project, encoding):
    typed = '{\r\n  "case": "Wärme",\r\n  "labels": {"commit": 1624959},\r\n}\r\n'
    assert not ingest({"evalsite.json": typed.encode(encoding), "a.json": samples.reflection()})["problems"]
    assert (cases(project), project.runs.get().label_map) == (["Wärme"], {"commit": "1624959"})


def test_a_join_holds_for_later_uploads_until_it_is_parted(ingest, project):
    ingest({f"{name}.json": samples.reflection(name=name) for name in ("kelp", "seaweed")})
    joined = edits.join_cases(project, "Seaweed", "KELP")
    ingest({"again.json": samples.reflection((5,) * 6, name="seaweed-2026-01-02")})
    assert cases(project) == ["kelp"] * 3
    edits.part_case(joined)
    assert cases(project) == ["kelp", "seaweed", "seaweed"]


def test_an_export_carries_cases_and_noted_metrics(ingest, cli, project, tmp_path):
    ingest({"evalsite.json": note(case="noted", metrics={"cost_usd": 3}), "a.json": samples.reflection()})
    ingest({"b.json": samples.reflection(name="b")})
    edits.set_case(project, project.runs.filter(name="b"), "edited")
    exported = samples.write(tmp_path, {"runs.json": cli("export", "--format", "json").out}) / "runs.json"
    assert ingest(exported)["unchanged"] == 2
    ingest(exported, "--project", "copy")
    copies = cli("export", "--format", "json", "--project", "copy").json
    assert [(run["case"], run["metrics"]) for run in copies] == [("noted", {"cost_usd": 3}), ("edited", {})]
