"""Walks the OpenAPI document, so that a new route cannot be forgotten."""

import json
from collections import defaultdict

import jsonschema_rs
import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from dashboards.queries.frames import forget_frames
from evaluations.models import Project, Role
from tests.api import filling
from tests.api.conftest import FORBIDDEN, NOT_FOUND, Api, error, holder
from tests.evaluating.stand_in import stand_in


@pytest.fixture
def document(db):
    return Client().get("/api/v1/openapi.json").json()


@pytest.fixture
def walk(project, cli, tmp_path, document, settings, monkeypatch):
    """Gives each operation with a function that makes its request and takes its effects back."""
    settings.ALLOWED_ORIGINS = [f"{filling.ORIGIN}:443"]
    ids, arguments = filling.fill(project, cli, tmp_path)

    def sender(method, path, name):
        def send(api, ids=ids, **more):
            with transaction.atomic():
                response = filling.call(api, method, path, ids, **arguments.get(name, {}) | more)
                response.body = response.getvalue()
                response.left = everything() if method != "get" else None
                transaction.set_rollback(True)
            return response

        return send

    with stand_in() as model:
        for name, value in model.items():
            monkeypatch.setenv(name, value)
        yield [
            (operation | {"method": method, "path": path}, sender(method, path, operation["operationId"]))
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        ]


def everything():
    """Every row, less the day on which a token was last used."""
    tables = {}
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            columns = ", ".join(f'"{f.column}"' for f in model._meta.fields if f.column != "last_used_on")
            cursor.execute(f"SELECT {columns} FROM {model._meta.db_table}")
            tables[model] = set(cursor.fetchall())
    return tables


def is_for_admins(operation):
    return "(admin)" in operation["summary"] + operation["tags"][0]


def test_the_projects_admin_can_do_each_and_gets_what_the_document_says(walk, admin, document):
    before = everything()
    for operation, send in walk:
        response = send(admin)
        assert response.status_code < 300, (operation["operationId"], response.body)
        assert response.left != before, operation["operationId"]
        content = operation["responses"][str(response.status_code)].get("content", {})
        if "application/json" in content:
            schema = content["application/json"]["schema"] | {"components": document["components"]}
            jsonschema_rs.validate(schema, json.loads(response.body))


def test_with_no_token_only_the_document_is_open_even_to_a_site_administrators_cookie(walk, client):
    names = [operation["operationId"] for operation, _ in walk]
    assert len(names) == len(set(names)) and filling.WORD not in Client().get("/api/v1/openapi.json").text
    signed_in = Api("")
    signed_in.client = client
    assert {error(send(api)) for _, send in walk for api in (signed_in, Api("wrong"))} == {(401, "unauthorized")}


def test_an_outsider_cannot_tell_the_project_from_one_that_does_not_exist(walk, outsider):
    before, nowhere = everything(), Api(outsider.secret, "nowhere")
    for operation, send in walk:
        if "{" in operation["path"]:
            real, absent = send(outsider), send(nowhere, defaultdict(lambda: 10**6))
            assert (error(real), real.body, real.headers) == (NOT_FOUND, absent.body, absent.headers), operation
            assert real.left in (None, before)


def test_an_outsider_gets_nowhere_with_the_victims_ids_under_their_own_slug(walk):
    before = everything()
    at_home = holder(Project.named("other"), Role.ADMIN)
    for operation, send in walk:
        response = send(at_home)
        assert filling.WORD.encode() not in response.body, operation
        if operation["path"].replace("{slug}", "").count("{"):
            assert (error(response), response.body) == (NOT_FOUND, send(at_home, defaultdict(lambda: 10**6)).body)
        assert all(before[model] <= rows for model, rows in (response.left or {}).items()), operation


def test_a_viewer_changes_nothing_and_an_editor_does_not_administer(walk, viewer, editor):
    before = everything()
    for operation, send in walk:
        seen, edited = send(viewer), send(editor)
        if operation["method"] == "get" and not is_for_admins(operation):
            assert seen.status_code == 200, operation
        else:
            assert error(seen) == FORBIDDEN and seen.left in (None, before), operation
        assert (edited.status_code == 403) == is_for_admins(operation), operation


def test_reading_writes_nothing_and_lists_take_a_fixed_number_of_queries(walk, admin):
    def asked(send, *, cold=True, **query):
        if cold:
            forget_frames()
        with CaptureQueriesContext(connection) as queries:
            response = send(admin, **({"query": query} if query else {}))
        assert not [q for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        return response, len(queries)

    admin.get("/projects")
    single = set()
    for operation, send in (pair for pair in walk if pair[0]["method"] == "get"):
        if "limit" not in [parameter["name"] for parameter in operation["parameters"]]:
            asked(send)
            continue
        (first, few), (whole, many) = asked(send, limit=1), asked(send, limit=500)
        rest = send(admin, query={"offset": 1, "limit": 499}).json()["items"]
        assert few == many < 30, operation
        assert asked(send, cold=False, limit=500)[1] <= many, operation
        assert first.json()["items"] + rest == whole.json()["items"], operation
        assert first.json()["count"] == len(whole.json()["items"]), operation
        assert send(admin, query={"limit": 501}).status_code == 422
        single |= {operation["operationId"]} if first.json()["count"] < 2 else set()
    assert single == {"list_projects"}  # Every other list was long enough to show growth.
