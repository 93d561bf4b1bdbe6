from functools import partial

import pytest

from tests.evaluating.sprint.app import Notes


@pytest.fixture
def notes(tmp_path):
    """Makes notes apps that share one database."""
    return partial(Notes, tmp_path / "notes.db")
