import pytest

from evaluations.models import Job
from tests.api.conftest import CONFLICT, FORBIDDEN, INVALID, NOT_FOUND, error, items
from tests.api.filling import ORIGIN

HOOK = {"target": f"{ORIGIN}/private", "kinds": ["shift"]}


@pytest.fixture(autouse=True)
def _listed(settings):
    settings.ALLOWED_ORIGINS = [f"{ORIGIN}:443"]


def test_a_webhooks_secret_and_path_are_not_listed(admin):
    made = admin.post("channels", HOOK).json()
    listed = admin.get("channels")
    assert made["secret"].startswith("whsec_") and made["secret"] not in listed.text
    assert items(listed, "target", "kinds") == [("app.invalid/…", ["shift"])]
    assert admin.delete(f"channels/{made['id']}").status_code == 204 and items(admin.get("channels"), "id") == []


def test_only_a_failed_delivery_is_sent_again(admin):
    channel = admin.post("channels", HOOK).json()["id"]
    retry = f"deliveries/{admin.post(f'channels/{channel}/test').json()['id']}/retry"
    assert error(admin.post(retry)) == CONFLICT
    Job.objects.filter(kind="deliver").update(status="failed", error="It answered 500.")
    assert items(admin.get("deliveries"), "status", "error") == [("failed", "It answered 500.")]
    assert admin.post(retry).json()["status"] == "queued"


def test_who_may_add_a_channel_and_how(admin, editor, outsider):
    assert (error(editor.post("channels", HOOK)), error(outsider.post("channels", HOOK))) == (FORBIDDEN, NOT_FOUND)
    for wrong in ({"target": "https://unlisted.invalid/"}, {"target": "nobody"}, {"kinds": []}):
        assert error(admin.post("channels", HOOK | wrong)) == INVALID
