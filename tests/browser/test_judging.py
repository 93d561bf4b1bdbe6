from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import go, upload_folder


def test_judging_by_hand_from_the_rules_run(page, tmp_path):
    upload_folder(page, samples.session(tmp_path / "kelp", graded=False))
    page.get_by_role("table").get_by_role("link", name="kelp").click()
    page.locator("summary", has_text="Judge").click()
    page.get_by_role("link", name="By hand, from this run").click()
    coverage = page.get_by_role("group", name="Coverage")
    expect(coverage.get_by_label("Evidence")).not_to_be_empty()
    coverage.get_by_label("Score").fill("2.5")
    coverage.get_by_label("Evidence").fill("One question, answered in one line.")
    page.get_by_role("button", name="Save the scores").click()
    expect(page.locator(".criterion", has_text="answered in one line")).to_contain_text("2.5")
    go(page, "Judges")
    expect(page.get_by_role("heading", name="By hand and Rules")).to_be_visible()
