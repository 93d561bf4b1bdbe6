"""A request that reads sees the database as it was at one moment, whatever is committed meanwhile."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.db import DatabaseError, connection

from evaluations.models import Role
from evaluations.transactions import one_moment
from tests.api.conftest import holder
from tests.loop.helpers import with_bugs

pytestmark = pytest.mark.django_db(transaction=True)
PAGES = ("", "runs/", "trends/", "bugs/", "sessions/", "uploads/", "audit/", "shifts/", "runs.csv")


def test_an_upload_in_the_middle_of_a_request_does_not_show_in_it(client, ingest, project):
    api, days = holder(project, Role.VIEWER), count()

    def upload():
        number = next(days)
        assert ingest(with_bugs(number, f"The {'x' * number} step fails"))["created"]
        connection.close()

    def read(path):
        response = api.get(path[4:]) if path.startswith("api/") else client.get(f"/p/default/{path}")
        assert response.status_code == 200
        return re.sub(rb"[A-Za-z0-9]{64}", b"", response.getvalue())  # The CSRF token differs each time.

    def read_during_an_upload(path):
        uploads = []

        def upload_after_the_first_read(execute, sql, *arguments):
            result = execute(sql, *arguments)
            if not uploads and re.search(r'FROM "(evaluations_(run|artifact|upload)|dashboards_)', sql):
                uploads.append(elsewhere.submit(upload).result(timeout=60))
            return result

        with connection.execute_wrapper(upload_after_the_first_read):
            answer = read(path)
        assert uploads
        return answer

    with ThreadPoolExecutor(1) as elsewhere:
        for path in (*PAGES, "api/bugs", "api/runs", "api/overview"):
            before = read(path)
            assert read_during_an_upload(path) == before, path


def test_a_reader_cannot_write_and_leaves_the_connection_able_to(project):
    with pytest.raises(DatabaseError, match=r"read-?only"), one_moment():
        project.save()
    project.name = "Renamed"
    project.save()
    project.refresh_from_db()
    assert project.name == "Renamed"
