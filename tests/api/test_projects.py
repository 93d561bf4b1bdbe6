from evaluations.models import Project
from tests.api.conftest import FORBIDDEN, INVALID, NOT_FOUND, error


def test_an_admin_renames_it_and_sets_its_repository(admin):
    changed = admin.patch("", {"name": "Kelp", "repository": "sea/kelp"}).json()
    assert (changed["slug"], changed["name"], changed["repository"]) == (
        "default",
        "Kelp",
        "https://github.com/sea/kelp",
    )
    assert admin.patch("", {"repository": ""}).json()["repository"] is None


def test_one_bad_value_changes_nothing(admin):
    assert (
        error(admin.patch("", {"name": "Kelp", "repository": "?"})) == error(admin.patch("", {"nam": "x"})) == INVALID
    )
    assert admin.get("").json()["name"] == "default"


def test_only_its_admin_deletes_it(admin, editor, outsider):
    assert (error(editor.delete("")), error(outsider.delete(""))) == (FORBIDDEN, NOT_FOUND)
    assert admin.delete("").status_code == 204
    assert [project.slug for project in Project.objects.all()] == ["other"]
