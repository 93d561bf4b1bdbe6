"""One skill is one series, and two skills are two."""

import shutil

import pytest
from dulwich.repo import Repo

from evaluations.models import Artifact, ReceiptLine, Run, Snapshot, Upload
from evaluations.services import edits
from tests import samples
from tests.ingest.helpers import column, counts, file
from tests.pipeline.helpers import commit

CODE = "---\nname: review\ndescription: Reviews a pull request.\n---\n\nRead the diff. Run the tests. List faults.\n"
EDITED = CODE + "Stop at the first fault that loses data.\n"
PROSE = "---\nname: review\ndescription: Marks up an essay's style.\n---\n\nCount the adverbs, then cut half of them.\n"
PATH = "skills/review/SKILL.md"
TIDY = {"skills/tidy/SKILL.md": samples.skill_md()}


def skills():
    return {skill.key: skill.snapshots.count() for skill in Artifact.objects.filter(kind="skill")}


def subjects():
    return sorted(Run.objects.values_list("subject", flat=True))


def gone():
    return sorted(Artifact.objects.filter(is_gone=True).values_list("key", flat=True))


def questions():
    return list(ReceiptLine.objects.filter(outcome="question").order_by("pk"))


def checkout(root, files):
    commit(samples.write(root, {"README.md": root.name, **files}))
    return root


@pytest.mark.parametrize("together", [True, False])
def test_two_git_repos_have_two_skills_at_one_path_however_alike(ingest, tmp_path, together):
    repos = [checkout(tmp_path / "web", {PATH: CODE}), checkout(tmp_path / "api", {PATH: CODE})]
    for path in [tmp_path] * 2 if together else repos[::-1] * 2:
        ingest(path)
    assert (subjects(), questions(), gone()) == (["skills/review", "web/skills/review"], [], [])


def test_a_clone_under_another_name_is_the_same_repo_however_it_was_rewritten(ingest, tmp_path):
    ingest(checkout(tmp_path / "web", {PATH: CODE}))
    ingest(samples.write(shutil.copytree(tmp_path / "web", tmp_path / "build"), {PATH: PROSE}))
    assert (skills(), questions()) == ({"skills/review": 2}, [])


def test_shallow_clones_are_known_by_their_address_in_any_spelling(ingest, tmp_path):
    for name, text, url in (("a", CODE, "git@git.example:us/web.git"), ("b", PROSE, "https://x:y@git.example/us/web")):
        Repo.init(str(samples.write(tmp_path / name, {PATH: text}))).close()
        ingest(with_origin(tmp_path / name, url))
    assert (skills(), questions()) == ({"skills/review": 2}, [])


def with_origin(root, url):
    with Repo(str(root)) as repo:
        config = repo.get_config()
        config.set((b"remote", b"origin"), b"url", url.encode())
        config.write_to_path()
    return root


def test_repos_from_one_template_are_two_and_the_receipt_asks(ingest, tmp_path):
    template = checkout(tmp_path / "template", TIDY)
    for name, files in (("web", {PATH: CODE, "skills/ui/SKILL.md": samples.skill_md("ui")}), ("api", {PATH: PROSE})):
        repo = samples.write(shutil.copytree(template, tmp_path / name), files)
        ingest(with_origin(repo, f"https://git.example/us/{name}"))
    assert ("api/skills/review" in skills(), len(questions()), gone()) == (True, 1, [])


def test_two_downloads_of_one_name_are_two_repos_when_they_share_nothing(upload):
    upload({f"skills-main/{PATH}": CODE, **{f"skills-main/{k}": v for k, v in TIDY.items()}})
    upload({f"skills-main/{PATH}": PROSE})
    assert (len(skills()), len(questions()), gone()) == (3, 1, [])


@pytest.mark.parametrize("second", ["kit-main", "kit-1.2.0", "kit (1)"])
def test_a_later_download_is_the_same_repo(upload, second):
    upload({f"kit/{PATH}": CODE})
    upload({f"{second}/{PATH}": EDITED})
    assert (skills(), questions()) == ({"skills/review": 2}, [])


def test_a_folder_on_disk_is_the_same_repo_however_it_was_rewritten(ingest, tmp_path):
    for text in (CODE, PROSE):
        ingest(samples.write(tmp_path, {PATH: text}))
    assert (skills(), questions()) == ({"skills/review": 2}, [])


def test_a_skill_that_was_rewritten_among_the_same_neighbours_is_a_version(upload):
    for text in (CODE, PROSE):
        upload({f"kit/{PATH}": text} | {f"kit/{k}": v for k, v in TIDY.items()})
    assert (skills(), questions(), gone()) == ({"skills/review": 2, "skills/tidy": 1}, [], [])


def test_one_repo_may_hold_the_same_skill_twice(upload):
    files = {f"kit/{PATH}": CODE, f"kit/.claude/{PATH}": CODE, "kit/README.md": ""}
    upload({"review/SKILL.md": CODE})
    upload(files)
    upload(files)
    assert skills() == {".claude/skills/review": 1, "skills/review": 1}


@pytest.mark.parametrize("step", [1, -1])
def test_a_skills_folder_dropped_alone_after_an_edit_is_a_version(upload, step):
    for files in [{f"kit/{PATH}": CODE}, {"review/SKILL.md": EDITED}][::step]:
        upload(files)
    assert (skills(), subjects(), questions()) == ({"skills/review": 2}, ["skills/review"] * 2, [])


def test_its_advice_is_the_same_work_whether_it_came_alone_or_not(upload, project):
    upload({f"kit/{PATH}": CODE})
    before = set(project.topics.values_list("pk", flat=True))
    upload({"review/SKILL.md": CODE + "\n"})
    assert before and set(project.topics.values_list("pk", flat=True)) == before


def test_a_fix_goes_on_watching_a_skill_whose_path_becomes_known(upload, project):
    upload({"review/SKILL.md": CODE})
    upload({f"kit/{PATH}": EDITED})
    assert {topic.series["subject"] for topic in project.topics.filter(kind="recommendation")} == {"skills/review"}


def test_a_skills_folder_dropped_alone_unedited_changes_nothing(upload):
    upload({f"kit/{PATH}": CODE} | {f"kit/{k}": v for k, v in TIDY.items()})
    assert (counts(upload({"review/SKILL.md": CODE}).counts()["run"]), gone()) == ((0, 0, 1), [])


def test_a_bare_name_joins_nothing_but_one_click_does_and_later_uploads_follow(upload, client):
    upload({f"kit/{PATH}": CODE})
    receipt = upload({"review/SKILL.md": PROSE}).get_absolute_url()
    assert (subjects(), "Join them" in client.get(receipt).text) == (["review", "skills/review"], True)
    for _ in range(2):
        page = client.post(f"/p/default/questions/{questions()[0].pk}/answer/", {"same": "yes"}, follow=True)
    assert (subjects(), "Separate them" in page.text) == (["skills/review"] * 2, True)
    upload({"review/SKILL.md": PROSE + "Then read it aloud.\n"})
    assert (skills(), len(questions())) == ({"skills/review": 3}, 1)


def test_a_likely_copy_is_joined_but_one_click_parts_it_and_later_uploads_follow(upload):
    upload({f"web/{PATH}": CODE})
    upload({f"api/{PATH}": EDITED})
    upload({f"api/{PATH}": EDITED + "Say so.\n"})
    assert skills() == {"skills/review": 3}
    edits.answer(questions()[0], same=False)
    upload({f"api/{PATH}": EDITED + "Say so, twice.\n"})
    upload({f"web/{PATH}": CODE + "Be brief.\n"})
    assert (skills(), len(questions())) == ({"skills/review": 2, "api/skills/review": 3}, 1)
    assert subjects() == ["api/skills/review"] * 3 + ["skills/review"] * 2


def test_a_question_about_something_deleted_says_so(upload, client):
    upload({f"kit/{PATH}": CODE})
    upload({"review/SKILL.md": PROSE})
    edits.delete_artifact(Artifact.objects.earliest("pk"))
    page = client.post(f"/p/default/questions/{questions()[0].pk}/answer/", {"same": "yes"}, follow=True)
    assert "has been deleted" in page.text


@pytest.mark.parametrize("in_git", [True, False])
def test_a_skill_that_its_repo_no_longer_holds_is_gone_until_it_is_back(ingest, tmp_path, in_git):
    repo = (checkout if in_git else samples.write)(tmp_path / "kit", {PATH: CODE, **TIDY})
    ingest(repo)
    ingest(repo / "skills/tidy")
    assert gone() == []
    shutil.rmtree(repo / "skills/review")
    assert (column(ingest(repo)["notes"], "path"), gone()) == (["skills/review"], ["skills/review"])
    edits.undo(Upload.objects.latest("pk"))
    assert gone() == []
    ingest(repo / "skills")
    assert gone() == ["skills/review"]
    ingest(samples.write(repo, {PATH: CODE}))
    assert gone() == []


def test_an_archive_of_the_whole_repo_shows_what_is_gone(ingest, tmp_path):
    ingest(file(tmp_path, "monday.zip", samples.zipped({PATH: CODE, **TIDY})))
    ingest(file(tmp_path, "friday.zip", samples.zipped(TIDY)))
    assert gone() == ["skills/review"]


def test_an_old_copy_of_a_repo_does_not_make_newer_skills_gone(upload):
    upload({f"kit/{PATH}": CODE})
    upload({f"kit/{PATH}": EDITED} | {f"kit/{k}": v for k, v in TIDY.items()})
    upload({f"kit/{PATH}": CODE})
    assert gone() == []


def skills_named(*names, under="kit"):
    return {f"{under}/skills/{name}/SKILL.md": samples.skill_md(name) for name in names}


@pytest.mark.parametrize(
    "uploads",
    [
        [skills_named(*"abc"), skills_named("a")],  # Only what changed.
        [skills_named(*"abc"), skills_named(*"axy")],  # Another repo of that name, with one skill in common.
        [skills_named(*"abc"), skills_named(*"axy", under="other"), skills_named(*"xy", under="other")],
    ],
)
def test_what_may_still_be_in_a_repo_is_not_gone(upload, uploads):
    for files in uploads:
        upload(files)
    assert gone() == []


def test_a_skill_that_was_edited_alone_does_not_make_its_repo_an_old_copy(upload):
    upload({f"kit/{PATH}": CODE} | skills_named("a", "b"))
    upload({"review/SKILL.md": EDITED})
    upload({f"kit/{PATH}": CODE} | skills_named("a"))
    assert gone() == ["skills/b"]


def test_a_skill_stored_with_no_place_goes_with_the_others_of_its_upload(upload):
    upload(skills_named(*"abc"))
    upload(skills_named("x", under="other"))
    for snapshot in Snapshot.objects.all():
        del snapshot.details["sources"]
        snapshot.save()
    upload(skills_named(*"ab"))
    assert (gone(), questions()) == (["skills/c"], [])


def test_an_older_push_of_one_folder_makes_nothing_gone(upload):
    upload({f"kit/{PATH}": CODE} | {f"kit/{k}": v for k, v in TIDY.items()})
    upload({f"kit/{PATH}": CODE, "kit/.git": 0})
    assert gone() == []


def report_on(path, date="2026-02-03"):
    return samples.skill_report("deploy", date=date, path=path)


def reported():
    return list(Run.objects.filter(judge="reported").order_by("pk").values_list("subject", "artifact__key"))


def test_two_paths_in_one_report_are_two_skills_in_later_reports_too(ingest, inspect, tmp_path):
    both = file(tmp_path, "eval-report.md", report_on("/r/web/deploy/") + "\n" + report_on("/r/db/deploy/"))
    assert column(inspect(both)["runs"], "subject") == ["web/deploy", "db/deploy"]
    ingest(both)
    ingest({"eval-report.md": report_on("C:\\work\\r\\db\\deploy\\SKILL.md", "2026-02-04")})
    ingest({"README.md": "", "web/deploy/SKILL.md": samples.skill_md("deploy")})
    assert reported() == [("web/deploy", "web/deploy"), ("db/deploy", None), ("db/deploy", None)]


@pytest.mark.parametrize(
    ("one", "other", "series"),
    [
        ("/home/ann/kit/skills/deploy", "/home/bob/kit/skills/deploy", 1),
        ("/Users/ann/kit/skills/deploy", "/builds/7/skills/deploy", 1),
        ("/builds/7/skills/deploy", "/builds/8/skills/deploy", 1),
        ("/tmp/xq/deploy", "deploy", 1),
        ("/w/iteration-1/deploy", "/w/iteration-2/deploy", 1),
        ("/r/plugins/web/skills/deploy", "/r/plugins/db/skills/deploy", 2),
        ("~/.claude/skills/deploy", "~/.codex/skills/deploy", 2),
        ("web/deploy", "db/deploy", 2),
    ],
)
def test_paths_in_reports_of_different_days(ingest, one, other, series):
    ingest({"eval-report.md": report_on(one)})
    ingest({"eval-report.md": report_on(other, "2026-02-04")})
    assert len(set(subjects())) == series


def test_a_report_goes_to_the_repo_that_it_came_with(ingest, tmp_path):
    for name, date in (("api", "2026-02-03"), ("web", "2026-02-04")):
        report = samples.skill_report("review", date=date, path="skills/review")
        ingest(checkout(tmp_path / name, {PATH: CODE, "eval-report.md": report}))
    assert reported() == [("skills/review",) * 2, ("web/skills/review",) * 2]


@pytest.mark.parametrize("step", [1, -1])
def test_an_imported_report_links_to_its_skill(ingest, cli, tmp_path, step):
    ingest({"eval-report.md": samples.skill_report()}, "--project", "source")
    export = file(tmp_path, "runs.json", cli("export", "--project", "source", "--format", "json").out)
    for what in [export, TIDY][::step]:
        ingest(what)
    assert Run.objects.get(project__slug="default", judge="reported").artifact.key == "skills/tidy"
    assert set(Run.objects.filter(project__slug="default").values_list("subject", flat=True)) == {"skills/tidy"}
    assert counts(ingest(export)) == (0, 0, 1)
