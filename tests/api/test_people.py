from tests.api.conftest import CONFLICT, FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.loop.helpers import runs

RULE = {"pattern": "agents/*", "person": "Ann"}


def test_a_rule_suggests_an_owner_until_it_is_deleted(editor, ingest):
    ingest(runs([7], recommendations=[{"title": "Mend it", "file": "agents/a.md"}]))
    pk = editor.post("path-rules", RULE).json()["id"]
    assert items(editor.get("path-rules"), "pattern", "person") == [("agents/*", "Ann")]
    assert items(editor.get("recommendations"), "suggested") == ["Ann"]
    editor.delete(f"path-rules/{pk}")
    assert items(editor.get("recommendations"), "suggested") == [None]


def test_an_owner_is_claimed_once_and_removed_only_without_work(editor, admin, ingest):
    ingest(runs([7], recommendations=[{"title": "Mend it"}]))
    advice = f"recommendations/{items(editor.get('recommendations'), 'id')[0]}"
    editor.patch(advice, {"owner": "Ann"})
    ann = f"people/{items(editor.get('people'), 'id')[0]}"
    assert editor.post(f"{ann}/claim").json().items() >= {"user": "editor", "to_do": 1}.items()
    assert error(admin.post(f"{ann}/claim")) == error(editor.delete(ann)) == CONFLICT
    editor.patch(advice, {"owner": None})
    assert editor.delete(ann).status_code == 204


def test_who_may_add_a_rule_and_how(viewer, outsider, editor):
    assert (error(viewer.post("path-rules", RULE)), error(outsider.post("path-rules", RULE))) == (FORBIDDEN, NOT_FOUND)
    assert error(editor.post("path-rules", RULE | {"person": " "})) == INVALID
