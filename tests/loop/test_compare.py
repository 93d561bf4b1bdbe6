import pytest

from tests import samples
from tests.loop.helpers import runs
from tests.pages.helpers import text


@pytest.fixture
def pair(ingest, project):
    first = {"metrics": {"sources_orphaned": 5, "gaps_total": 1}, "bugs": ["Lost 5 files.", "Slow search."]}
    second = {"metrics": {"sources_orphaned": 1, "gaps_total": 1}, "bugs": ["Lost 2 files.", "Bad links."]}
    ingest({"a.json": samples.reflection(name="a", date="2026-01-01", **first)})
    ingest({"b.json": samples.reflection((8, 7, 3, 8, 9, 4), name="b", date="2026-01-02", **second)})
    return list(project.runs.order_by("name").values_list("pk", flat=True))


def test_the_page(client, pair):
    url = "/p/default/compare/?run={}&run={}".format(*pair)
    page = text(client.get(f"{url}&differences=0"))
    expected = ("3 −3 worse weight 25% Evidence on coverage.", "1 −4 better", "New Bad links.", "Gone Slow search.")
    assert [part for part in (*expected, "Persisting Lost 5 files.", "gaps_total") if part not in page] == []
    differences = text(client.get(url))
    assert differences == text(client.get(f"{url}&differences=1")) and "that did not change are hidden" in differences
    assert [part for part in ("Search Strategy 8", "gaps_total 1", "Persisting") if part in differences] == []
    assert "Search Strategy 8" in page and "gaps_total 1" in page


def test_ways_in_put_the_older_run_first(client, pair):
    url = "/p/default/compare/?run={}&run={}".format(*pair)
    assert client.post("/p/default/runs/bulk/", {"action": "compare", "run": pair[::-1]}).url == url
    assert client.get(f"/p/default/compare/?order=time&run={pair[1]},{pair[0]}").url == url
    assert url.replace("&", "&amp;") in client.get(f"/p/default/runs/{pair[1]}/").text


def test_the_command(cli, pair):
    result = cli("compare", *pair, "--json").json
    assert result["scores"]["coverage"] == {"values": [6, 3], "changes": [None, -3]}
    assert [bug["change"] for bug in result["bugs"]] == ["new", "persisting", "gone"]
    assert "1 (−4, better)" in cli("compare", *pair).out


@pytest.mark.parametrize(("ids", "cause"), [((1,), "two to six"), (range(1, 8), "not 7"), ((900, 901), "no run 900")])
def test_a_bad_choice_is_named(cli, client, ids, cause):
    result = cli("compare", *ids)
    assert (result.status, cause in result.err) == (2, True)
    assert cause in text(client.get("/p/default/compare/", {"run": list(ids)}))


def test_skills_get_a_diff(client, ingest, project):
    for date, body in (("2026-01-01", "Read it."), ("2026-01-02", "Read it twice.")):
        ingest({"skills/tidy/SKILL.md": samples.skill_md(body=body), "eval-report.md": samples.skill_report(date=date)})
    ids = list(project.runs.filter(judge="reported").order_by("pk").values_list("pk", flat=True))
    assert client.get("/p/default/compare/", {"run": ids}).context["diffs"][0]["lines"][-2:] == [
        "-Read it.",
        "+Read it twice.",
    ]


def test_groups_by_label_and_by_date(client, ingest):
    ingest(runs([8] * 7), "--label", "model=a")
    ingest(runs([6] * 7, 7, bugs=["Slow search."]), "--label", "model=b")
    for query in ("a-label=model%3Da&b-label=model%3Db", "a-until=2026-01-07&b-since=2026-01-08"):
        page = text(client.get(f"/p/default/compare/groups/?{query}"))
        assert "8 in 7 runs 6 in 7 runs −2 −2.25 to −1.75 B is worse" in page
        assert "Slow search. 0% 100%" in page
    assert "in both groups" in text(client.get("/p/default/compare/groups/?a-label=model%3Da&b-since=2026-01-01"))
