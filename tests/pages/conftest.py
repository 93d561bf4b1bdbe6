import pytest

from tests import samples


@pytest.fixture
def three_runs(ingest, project):
    """alder 7.2 in January, birch 4.0 in February, cedar 9.0 in March."""
    ingest({"a.json": samples.reflection(name="alder", date="2026-01-10")}, "--label", "commit=aaa")
    later = {
        "b.json": samples.reflection((4,) * 6, name="birch", date="2026-02-10", overall_score=5.0),
        "c.json": samples.reflection((9,) * 6, name="cedar", date="2026-03-10"),
    }
    ingest(later, "--label", "commit=bbb")
    return list(project.runs.order_by("name"))
