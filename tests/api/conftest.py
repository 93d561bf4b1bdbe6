import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from evalsite.runtime import tasks
from evaluations.jobs import queue
from evaluations.models import Job, Project, Role
from evaluations.services import access
from tests import samples

INVALID, FORBIDDEN = (422, "invalid"), (403, "forbidden")
NOT_FOUND, CONFLICT = (404, "not_found"), (409, "conflict")


class Api:
    """A token's holder. A path with no leading slash is under the slug, and a body is JSON unless `form` is given."""

    def __init__(self, secret, slug="default"):
        self.secret, self.slug = secret, slug
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})

    def url(self, path):
        return f"/api/v1{path}" if path.startswith("/") else f"/api/v1/projects/{self.slug}/{path}".rstrip("/")

    def get(self, path, **query):
        return self.client.get(self.url(path), query)

    def send(self, method, path, body=None, form=None, **options):
        if form is not None:
            return self.client.post(self.url(path), form, **options)
        return getattr(self.client, method)(
            self.url(path), {} if body is None else body, content_type="application/json", **options
        )

    def post(self, path, body=None, **options):
        return self.send("post", path, body, **options)

    def patch(self, path, body):
        return self.send("patch", path, body)

    def put(self, path, body):
        return self.send("put", path, body)

    def delete(self, path):
        return self.client.delete(self.url(path))


def holder(project, role, name=None):
    user = User.objects.create_user(name or role.name.lower())
    access.admit(project, user, role)
    return Api(access.create_token(project, user, role), project.slug)


def items(response, *keys):
    """A list's rows, as one value or a tuple each."""
    assert response.status_code == 200, response.content
    return [row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in response.json()["items"]]


def part(name="reflection.json", content=None):
    return SimpleUploadedFile(name, (samples.reflection() if content is None else content).encode())


def work():
    """Does the queued jobs, as a worker would."""
    for pk in Job.objects.filter(status="queued").order_by("pk").values_list("pk", flat=True):
        queue.perform(pk, tasks.HANDLERS)


def error(response):
    assert response["Content-Type"] == "application/json"
    assert list(response.json()) == ["error"] and response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


@pytest.fixture
def viewer(project):
    return holder(project, Role.VIEWER)


@pytest.fixture
def editor(project):
    return holder(project, Role.EDITOR)


@pytest.fixture
def admin(project):
    return holder(project, Role.ADMIN)


@pytest.fixture
def outsider(project):
    """The admin of another project, asking under the default project's slug."""
    return Api(holder(Project.named("other"), Role.ADMIN, "outsider").secret)
