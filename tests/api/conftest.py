import pytest
from django.contrib.auth.models import User
from django.test import Client

from evalsite import tasks
from evaluations import access, jobs
from evaluations.models import Job, Project, Role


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
        return getattr(self.client, method)(self.url(path), body or {}, content_type="application/json", **options)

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


def work():
    """Does the queued jobs, as a worker would."""
    for pk in Job.objects.filter(status="queued").order_by("pk").values_list("pk", flat=True):
        jobs.perform(pk, tasks.HANDLERS)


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
