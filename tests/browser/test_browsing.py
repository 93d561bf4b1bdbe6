import re

from playwright.sync_api import expect

from tests.browser.actions import chart_points

DEMO = "/p/synthetic-demo/"


def test_filters_live_in_the_address_and_back_works(page):
    page.goto(f"{DEMO}runs/?rubric=reflect&judge=reported")
    rows = page.locator("#results tbody tr")
    page.get_by_label("Filter", exact=True).fill("flaky")
    expect(rows).to_have_count(12)
    page.get_by_role("link", name="Reported").click()
    expect(page).to_have_url(re.compile(r"q=flaky.*sort=-overall"))
    page.reload()
    expect(rows).to_have_count(12)
    page.evaluate("() => history.go(-2)")
    expect(rows).to_have_count(50)
    expect(page.get_by_label("Filter", exact=True)).to_have_value("")


def test_ticking_runs_shows_the_bulk_actions(page):
    page.goto(f"{DEMO}runs/?q=flaky&judge=reported&rubric=reflect")
    page.get_by_label("Select every run").check()
    page.get_by_label("Label to set").fill("checked=yes")
    page.get_by_role("button", name="Set label").click()
    expect(page.get_by_role("link", name="checked yes")).to_have_count(12)


def test_charts_follow_the_filters(page):
    page.goto(f"{DEMO}trends/")
    expect(chart_points(page)).to_have_count(60)
    page.get_by_label("Domain").select_option("energy")
    expect(chart_points(page)).to_have_count(24)
    page.get_by_label("Metric", exact=True).select_option("sources_orphaned")
    expect(page.get_by_role("group", name="Chart: sources_orphaned").locator(".plotly-customdata")).to_have_count(24)
    page.get_by_label("Domain").select_option("")
    expect(page.get_by_role("group", name="Chart: sources_orphaned").locator(".plotly-customdata")).to_have_count(60)


def test_plotly_loads_only_with_a_chart_compressed_and_cached(page):
    responses = []
    page.on("response", lambda response: "plotly" in response.url and responses.append(response))
    page.goto(f"{DEMO}runs/", wait_until="networkidle")
    assert responses == []
    page.goto(DEMO)
    expect(chart_points(page)).to_have_count(60)
    assert responses[0].headers["content-encoding"] == "gzip"
    assert "immutable" in responses[0].headers["cache-control"]
