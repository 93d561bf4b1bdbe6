import os

import pytest

from evaluations.evaluators.sprint.contract.steps import Failed, Unproven
from evaluations.evaluators.sprint.journey.app_database import confirm
from tests.evaluating.sprint.app import page
from tests.evaluating.sprint.helpers import BRIEF, approved, trial
from tests.processes import postgres_for

MILK = "SELECT title FROM notes WHERE title LIKE 'Buy%'"


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, notes, tmp_path):
    if request.param == "sqlite":
        notes().query("INSERT INTO notes (title) VALUES ('Buy milk')")
        return str(notes().database)
    if not os.environ.get("EVALSITE_TEST_POSTGRES"):
        pytest.skip("EVALSITE_TEST_POSTGRES is not set")
    import psycopg

    with psycopg.connect(postgres_for(tmp_path), autocommit=True) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'Buy milk' AS title")
    return postgres_for(tmp_path)


def test_a_query_is_held_to_what_it_expects(store):
    for check in (MILK, f'{MILK}; → "Buy milk"', f"{MILK} -> 1 row"):
        assert confirm(store, check, 5) == [("Buy milk",)]
    for check in (f"{MILK} → no rows", f"{MILK} AND 1 = 0", "SELECT count(*) FROM notes WHERE 1 = 0"):
        with pytest.raises(Failed, match="not the one expected"):
            confirm(store, check, 5)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM notes",
        "SELECT 1; COMMIT; DELETE FROM notes; COMMIT",
        "WITH x AS (SELECT 1) DELETE FROM notes",
        "WITH x AS (DELETE FROM notes RETURNING 1) SELECT * FROM x",
    ],
)
def test_a_query_cannot_write(store, query):
    with pytest.raises(Unproven):
        confirm(store, query, 5)
    assert confirm(store, MILK, 5) == [("Buy milk",)]


def test_a_missing_store_is_unproven_and_not_created(tmp_path):
    for store in ("", str(tmp_path / "absent.db")):
        with pytest.raises(Unproven):
            confirm(store, MILK, 5)
    assert list(tmp_path.iterdir()) == []


def test_only_the_store_can_prove_a_write_that_no_page_shows(notes):
    data = notes()

    def app(request, form):
        data.query("INSERT INTO notes (title) VALUES (?)", form["t"]) if form else None
        return page("Saved" if form else "<form method=post><input name=t aria-label=Title><button>Save</button>")

    save = 'Fill "Title" with "Buy milk" and click "Save" → see "Saved"'
    approved(trial(app, save, store=str(data.database), store_queries=(MILK,), timeout=BRIEF))
    assert "is unproven" in trial(app, save, timeout=BRIEF).said
