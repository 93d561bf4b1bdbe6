import errno
import sqlite3

import pytest
from django.db import OperationalError
from django.test import Client
from ninja.throttling import SimpleRateThrottle

from evalsite.config.storage import DurableStorage
from evaluations.models import Token, Upload
from evaluations.services import access
from tests import processes
from tests.api.conftest import INVALID, Api, error, part


def failing(fault):
    def fail(*args, **kwargs):
        raise fault

    return fail


def test_a_token_sees_its_project_and_role(viewer, outsider):
    assert [(p["slug"], p["role"]) for p in viewer.get("/projects").json()["items"]] == [("default", "viewer")]


def test_a_cookie_a_wrong_token_and_a_revoked_one_do_not_authorise(client, viewer):
    Token.objects.all().delete()
    for response in (client.get("/api/v1/projects"), Api("wrong").get("/projects"), viewer.get("/projects")):
        assert error(response) == (401, "unauthorized") and response["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/api/", "/api/v1/", "/api/v2/projects", "/api/v1/uploads/x", "/api/v1/projects/"])
def test_an_unknown_route(db, path):
    client = Client(enforce_csrf_checks=True)
    assert error(client.get(path)) == error(client.post(path)) == (404, "not_found")


def test_a_wrong_method_and_a_wrong_host(viewer):
    response = viewer.delete("/projects")
    assert error(response) == (405, "method_not_allowed") and response["Allow"] == "GET"
    assert error(viewer.client.get("/api/v1/projects", headers={"Host": "elsewhere"})) == (400, "bad_request")


def test_a_bad_value_names_its_field(viewer):
    response = viewer.get("/projects", limit=10**30)
    assert error(response) == (422, "invalid") and response.json()["error"]["fields"][0]["field"] == "limit"


def test_malformed_and_oversized_forms(editor, settings):
    broken = editor.client.generic("POST", editor.url("uploads"), "x", content_type="multipart/form-data")
    assert error(broken) == (400, "bad_request")
    settings.DATA_UPLOAD_MAX_NUMBER_FILES, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1, 100
    assert error(editor.post("uploads", form={"file": [part(), part()]})) == (413, "too_large")
    assert error(editor.post("uploads", form={"subject": "s" * 200})) == (413, "too_large")


def test_a_full_disk(editor, monkeypatch):
    monkeypatch.setattr(DurableStorage, "_save", failing(OSError(errno.ENOSPC, "No space left on device")))
    assert error(editor.post("uploads", form={"file": part()})) == (507, "disk_full")
    assert not Upload.objects.exists()


def test_a_full_database_and_one_that_does_not_answer(editor, monkeypatch):
    fault = OperationalError("gone")
    monkeypatch.setattr(access, "authenticate", failing(fault))
    assert error(editor.get("/projects")) == (503, "unavailable")
    small = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.OperationalError) as full:
        small.executescript("PRAGMA max_page_count=1; CREATE TABLE t (x)")
    small.close()
    fault.__cause__ = full.value
    assert error(editor.get("/projects")) == (507, "disk_full")


def test_a_fault_of_evalsites_own_keeps_its_cause_to_the_log(editor, monkeypatch):
    monkeypatch.setattr(access, "authenticate", failing(KeyError("private")))
    editor.client.raise_request_exception = False
    response = editor.get("/projects")
    assert error(response) == (500, "server_error") and b"private" not in response.content


def test_each_token_has_its_own_rate_and_waiting_as_told_works(viewer, editor, monkeypatch, django_assert_num_queries):
    clock = [1000.0]
    monkeypatch.setattr(SimpleRateThrottle, "timer", lambda _: clock[0])
    monkeypatch.setenv("EVALSITE_MAX_API_REQUESTS", "2")
    viewer.get("/projects")
    clock[0] += 20.5
    with django_assert_num_queries(2):  # The token and its owner's role. Nothing is written.
        assert viewer.get("/projects").status_code == 200
    refused = viewer.get("/projects")
    assert error(refused) == (429, "rate_limited") and refused["Retry-After"] == "40"
    assert editor.get("/projects").status_code == 200
    clock[0] += 40
    assert [viewer.get("/projects").status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe{", b"[" * 100_000, b'{"day": NaN}', b"9" * 5000], ids=range(5))
def test_a_body_that_is_not_json(editor, body):
    assert error(editor.post("notes", body)) == (400, "bad_request")


def test_a_body_that_is_too_large_or_of_another_shape(editor, settings):
    assert error(editor.post("notes", [])) == error(editor.post("notes", b"")) == (422, "invalid")
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert error(editor.post("notes", {"text": "x" * 20})) == (413, "too_large")


def test_what_a_database_cannot_store_is_replaced(editor):
    note = editor.post("notes", b'{"day": "2026-01-01", "text": "a\\u0000b\\ud800"}')
    assert note.json()["text"] == "a\ufffdb\ufffd"
    assert editor.get("runs", q="\0", subject="\0").json() == {"items": [], "count": 0}
    assert error(editor.get("/projects/%00/runs")) == error(editor.get(f"runs/{10**30}")) == (404, "not_found")


@pytest.mark.parametrize("option", ["min-score", "minscore"])
def test_a_misspelt_option_does_not_pass_a_gate(admin, option):
    assert error(admin.get(f"gate?allow_empty=1&{option}=9")) == INVALID


def test_the_rate_limit_holds_across_processes(tmp_path):
    code = "from dashboards.api.common import rate_limit; rate_limit.count('t'); rate_limit.count('t'); print('passed')"
    first, second = (processes.run(tmp_path / "home", "shell", "-c", code, EVALSITE_MAX_API_REQUESTS="3") for _ in "12")
    assert ("passed" in first.stdout, "passed" in second.stdout, "ApiError" in second.stderr) == (True, False, True)
