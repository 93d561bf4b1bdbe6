"""Grouping and suggestions through the real commands, with and without the minilm extra."""

import json

import pytest

from tests import processes, samples

EXTRA = processes.ROOT / ".venv" / "minilm"


@pytest.fixture(scope="module")
def with_minilm():
    if not (EXTRA / "installed").exists():
        pytest.skip("the minilm extra is installed by `make test`")
    return {"PYTHONPATH": str(EXTRA), "EVALSITE_MINILM_FOLDER": str(EXTRA / "model")}


def store(tmp_path, bugs):
    files = {f"{n:03}.json": samples.reflection(name=f"r{n}", bugs=[bug]) for n, bug in enumerate(bugs)}
    processes.run(tmp_path / "home", "ingest", samples.write(tmp_path / "in", files))


def listed(tmp_path, **settings):
    result = processes.run(tmp_path / "home", "bugs", "--json", **settings)
    if "could not be downloaded" in result.stderr:
        pytest.skip("the MiniLM model could not be downloaded")
    return json.loads(result.stdout)


def test_minilm_finds_a_repeat_that_shares_no_words(tmp_path, with_minilm):
    store(
        tmp_path,
        ["The picture is blurry.", "Login takes forever.", "Images look fuzzy.", "Totals get rounded wrongly."],
    )
    bugs = {bug["title"]: bug for bug in listed(tmp_path, **with_minilm)}
    assert bugs["The picture is blurry."]["similar"][0] == bugs["Images look fuzzy."]["id"]


def test_reworded_bugs_in_the_corpus(tmp_path, corpus, with_minilm):
    rows = [json.loads(line) for line in (corpus / "reworded-bugs.jsonl").read_text().splitlines()]
    truth = {row["description"]: row["group"] for row in rows}
    store(tmp_path, rows)

    def found(bugs):
        groups = {bug["id"]: {truth[seen["description"]] for seen in bug["occurrences"]} for bug in bugs}
        assert all(len(group) == 1 for group in groups.values()), "a wrong automatic merge"
        repeated = [bug for bug in bugs if list(groups.values()).count(groups[bug["id"]]) > 1]
        return sum(any(groups[other] == groups[bug["id"]] for other in bug["similar"]) for bug in repeated) / len(
            repeated
        )

    plain, extra = found(listed(tmp_path)), found(listed(tmp_path, **with_minilm))
    print(f"a true match among the three: TF-IDF {plain:.1%}, MiniLM {extra:.1%}")
    assert plain >= 0.68
    assert extra >= 0.78
