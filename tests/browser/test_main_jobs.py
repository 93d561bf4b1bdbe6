"""Each main job is at most two clicks from the Overview, on a desk and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import chart_points

_COUNT_CLICKS = """addEventListener("click", ({ isTrusted }) => {
  if (isTrusted) sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1;
}, true)"""


@pytest.fixture(params=[1400, 375])
def overview(page, request):
    page.set_viewport_size({"width": request.param, "height": 900})
    page.add_init_script(_COUNT_CLICKS)
    page.goto("/p/synthetic-demo/")
    return page


def clicks(page):
    return int(page.evaluate("() => sessionStorage.clicks"))


def test_uploading(overview):
    overview.get_by_role("banner").get_by_role("link", name="Upload").click()
    with overview.expect_file_chooser():
        overview.get_by_label("Choose files").press("Space")
    assert clicks(overview) <= 2


def test_browsing_trends(overview):
    overview.get_by_role("link", name="All trends").click()
    expect(overview.get_by_role("heading", name="Trends", level=1)).to_be_visible()
    expect(chart_points(overview)).to_have_count(60)
    assert clicks(overview) <= 2


def test_comparing_runs(overview):
    overview.get_by_role("link", name="Compare the latest with previous").click()
    expect(overview.locator("a.stat")).to_have_text([re.compile("heating-55"), re.compile("heating-60")])
    assert clicks(overview) <= 2


def test_assigning_a_recommendation(overview):
    overview.get_by_label("Owner of").first.click()
    overview.keyboard.type("Test owner\n")
    expect(overview.get_by_text("Saved")).to_be_visible()
    assert clicks(overview) <= 2
