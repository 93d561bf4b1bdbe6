import pytest

from dashboards.models import Topic
from tests.api.conftest import CONFLICT, FORBIDDEN, INVALID, NOT_FOUND, Api, error, items
from tests.loop.helpers import with_bugs


@pytest.fixture
def pair(ingest):
    ingest(with_bugs(0, "The search hangs") | with_bugs(1, "The search hangs", "Searching hangs for ever"))
    return list(Topic.objects.order_by("pk").values_list("pk", flat=True))


def test_a_merge_and_its_undoing(editor, pair):
    kept, gone = pair
    assert editor.post(f"topics/{gone}/merge", {"other": kept}).json()["id"] == kept
    assert (editor.get(f"bugs/{gone}").json()["merged_into"], items(editor.get("bugs"), "id")) == (kept, [kept])
    assert editor.get(f"topics/{kept}/occurrences").json()["count"] == 3
    assert error(editor.post(f"topics/{gone}/merge", {"other": kept})) == CONFLICT
    assert error(editor.patch(f"bugs/{gone}", {"title": "New"})) == CONFLICT
    ((decision, others),) = items(editor.get(f"topics/{kept}/decisions"), "id", "others")
    assert others == [kept] and editor.post(f"decisions/{decision}/undo").json()["id"] == gone
    assert items(editor.get("bugs"), "id") == pair


def test_a_split_needs_two_wordings(editor, pair):
    (wording,) = items(editor.get(f"topics/{pair[0]}/wordings"), "id")
    assert error(editor.post(f"topics/{pair[0]}/split", {"wording": wording})) == CONFLICT
    editor.post(f"topics/{pair[0]}/merge", {"other": pair[1]})
    new = editor.post(f"topics/{pair[0]}/split", {"wording": wording}).json()["id"]
    assert items(editor.get(f"topics/{new}/wordings"), "text", "times") == [("The search hangs", 2)]


def test_a_rejected_repeat_is_no_longer_suggested(editor, pair):
    assert editor.get(f"bugs/{pair[0]}").json()["similar"] == [pair[1]]
    editor.post(f"topics/{pair[0]}/reject", {"others": [pair[1]], "done": True})
    assert items(editor.get("bugs", triaged=True), "id", "similar") == [(pair[0], [])]


def test_comments(editor, viewer, outsider, pair):
    path, body = f"topics/{pair[0]}/comments", {"text": " Seen again. "}
    assert (error(viewer.post(path, body)), error(outsider.post(path, body))) == (FORBIDDEN, NOT_FOUND)
    assert (editor.post(path, body).status_code, error(editor.post(path, {"text": " "}))) == (201, INVALID)
    assert items(viewer.get(f"topics/{pair[0]}/events"), "author", "text") == [("editor", "Seen again.")]


def test_a_ruling_names_nothing_of_another_project(outsider, ingest, pair):
    ingest(with_bugs(0, "Mine"), "--project", "other")
    own, at_home = Topic.objects.get(title="Mine").pk, Api(outsider.secret, "other")
    wording = Topic.objects.get(pk=pair[0]).wordings.get().pk
    for action, body in {
        "merge": {"other": pair[0]},
        "reject": {"others": pair},
        "split": {"wording": wording},
    }.items():
        assert error(at_home.post(f"topics/{own}/{action}", body)) == NOT_FOUND
    assert error(at_home.post(f"topics/{own}/merge", {"other": own})) == INVALID
