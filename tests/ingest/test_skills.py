import pytest

from evaluations.models import Artifact
from tests import samples
from tests.ingest.helpers import column, counts, file, reported

TIDY = {"skills/tidy/SKILL.md": samples.skill_md()}
REPOS = {
    "plain": (TIDY, ["skills/tidy"]),
    "hidden": ({".claude/skills/tidy/skill.md": samples.skill_md()}, [".claude/skills/tidy"]),
    "flat": ({"a/SKILL.md": samples.skill_md("a"), "b/SKILL.md": samples.skill_md("b")}, ["a", "b"]),
    "plugin": ({"README.md": "Hi.", "kit/skills/tidy/SKILL.md": samples.skill_md()}, ["kit/skills/tidy"]),
    "single": ({"SKILL.md": samples.skill_md(), "scripts/go.py": ""}, ["tidy"]),
    "accented": ({"skills/cafe\u0301/SKILL.md": samples.skill_md()}, ["skills/caf\u00e9"]),
}


def wrapped(files, wrapper):
    return {f"{wrapper}/{path}": content for path, content in files.items()}


@pytest.mark.parametrize(("files", "paths"), REPOS.values(), ids=REPOS)
def test_a_repo_gives_the_same_paths_in_any_form(ingest, upload, tmp_path, files, paths):
    forms = [
        samples.write(tmp_path / "folder", files),
        samples.write(tmp_path / "checkout", files | {".git/HEAD": "ref"}),
        file(tmp_path, "bare.zip", samples.zipped(files)),
        file(tmp_path, "wrapped.zip", samples.zipped(wrapped(files, "repo-main"))),
        file(tmp_path, "bare.tar", samples.tarred(wrapped(files, "."), "w")),
        file(tmp_path, "wrapped.tgz", samples.tarred(wrapped(files, "repo-1.0"))),
        file(tmp_path, "ci.zip", samples.zipped({"repo.zip": samples.zipped(wrapped(files, "repo"))})),
    ]
    answers = [counts(ingest(form)["skills"]) for form in forms]
    answers.append(counts(upload(wrapped(files, "dropped")).counts()["skill"]))
    assert answers == [(len(paths), 0, 0)] + [(0, 0, len(paths))] * 7
    assert sorted(Artifact.objects.values_list("key", flat=True)) == paths


@pytest.mark.parametrize("part", ["kit", "kit/skills", "kit/skills/tidy", "kit/skills/tidy/SKILL.md"])
def test_part_of_a_checkout_is_named_from_its_root(inspect, tmp_path, part):
    samples.write(tmp_path, wrapped(TIDY, "kit") | {".git/HEAD": "ref"})
    assert column(inspect(tmp_path / part)["skills"], "path") == ["kit/skills/tidy"]


def test_a_skills_folder_keeps_its_name_outside_git(inspect, tmp_path):
    assert column(inspect(samples.write(tmp_path, TIDY) / "skills")["skills"], "path") == ["skills/tidy"]


def test_a_broken_skill_is_listed_with_its_defect(inspect, tmp_path):
    answer = inspect(samples.write(tmp_path, {"skills/bare/SKILL.md": "No frontmatter."}))
    assert (column(answer["skills"][0]["findings"], "code"), answer["problems"]) == (["frontmatter_missing"], [])


def test_an_edited_skill_is_a_new_version(ingest):
    ingest(TIDY)
    assert counts(ingest({"skills/tidy/SKILL.md": samples.skill_md(body="Shorter.")})["skills"]) == (0, 1, 0)
    assert Artifact.objects.get().snapshots.count() == 2


def test_a_skill_edited_back_is_a_version_but_an_old_copy_is_not(ingest, tmp_path):
    def send(body, modified):
        return counts(ingest(file(tmp_path, "tidy/SKILL.md", samples.skill_md(body=body), modified))["skills"])

    send("One.", "2026-01-01T00:00Z")
    send("Two.", "2026-01-02T00:00Z")
    assert (send("One.", "2026-01-01T00:00Z"), send("One.", "2026-01-03T00:00Z")) == ((0, 0, 1), (0, 1, 0))


@pytest.mark.parametrize("step", [1, -1])
def test_a_report_links_to_its_skill_in_either_order(ingest, step):
    for files in [TIDY, {"eval-report.md": samples.skill_report()}][::step]:
        ingest(files)
    run = reported().get()
    assert (run.subject, run.artifact) == ("skills/tidy", Artifact.objects.get())


@pytest.mark.parametrize(("stated", "subject"), [("/home/me/b/tidy/SKILL.md", "b/tidy"), ("/elsewhere/tidy", "tidy")])
def test_of_two_skills_with_one_name_only_the_path_decides(ingest, stated, subject):
    ingest({"a/tidy/SKILL.md": samples.skill_md(), "b/tidy/SKILL.md": samples.skill_md()})
    ingest({"eval-report.md": samples.skill_report(path=stated)})
    assert reported().get().subject == subject


def test_a_report_written_beside_a_skill_is_a_run_and_no_new_version(ingest):
    ingest(TIDY)
    answer = ingest(TIDY | {"skills/tidy/eval-report.md": samples.skill_report()})
    assert (counts(answer), counts(answer["skills"])) == ((1, 0, 1), (0, 0, 1))


def test_examples_inside_a_skill_are_passed_over(inspect, tmp_path):
    examples = {"examples.md": samples.critic_report(), "references/reflection.json": samples.reflection()}
    answer = inspect(samples.write(tmp_path, TIDY | wrapped(examples, "skills/tidy")))
    assert (answer["runs"], answer["problems"], len(answer["skipped"])) == ([], [], 2)


def test_a_blank_template_is_passed_over_unless_it_is_named(inspect, tmp_path):
    blank = file(samples.write(tmp_path, TIDY), "skills/tidy/eval-report.md", samples.skill_report(scores="X" * 9))
    assert (inspect(tmp_path)["runs"], inspect(tmp_path)["problems"]) == ([], [])
    assert "blank template" in inspect(blank)["problems"][0]["message"]
