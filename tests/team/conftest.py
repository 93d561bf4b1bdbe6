import pytest
from django.contrib.auth.models import User
from django.test import Client

from evaluations.services import access


@pytest.fixture
def member(project):
    """Makes someone with this role in the default project, or with none, and gives their signed-in client."""

    def make(role, name=None, **fields):
        user = User.objects.create_user(name or (role.name.lower() if role else "outsider"), **fields)
        if role:
            access.admit(project, user, role)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return make
