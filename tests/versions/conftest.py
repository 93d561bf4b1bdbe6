import pytest

from tests.versions.helpers import GAINS, TOPICS, raised, version


@pytest.fixture
def two_versions(ingest):
    """Five topics that all gain, at twice the cost."""
    ingest(version(TOPICS, cost=7, commit="aaa1111"))
    ingest(version(raised(GAINS), cost=14, commit="bbb2222"))


@pytest.fixture
def compare(cli):
    def run(*arguments):
        outcome = cli("compare", "--json", *arguments)
        assert outcome.status == 0, outcome.err
        return outcome.json

    return run
