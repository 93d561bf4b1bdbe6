"""Mistakes, failures and second thoughts lose nothing."""

import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import go, upload_folder
from tests.loop.helpers import runs

DEMO = "/p/synthetic-demo/"


def test_a_failed_inline_save_says_so_and_enter_tries_again(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, runs([7], recommendations=["Shorten the brief"])))
    owner = page.get_by_label("Owner of")
    owner.fill("First")
    owner.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    other = page.context.new_page()  # Its console may show the failure.
    other.goto(page.url)
    other.route("**/set/", lambda route: route.abort(), times=1)
    owner = other.get_by_label("Owner of")
    owner.fill("Second")
    owner.press("Enter")
    expect(other.get_by_text("Not saved")).to_be_visible()
    owner.press("Enter")
    expect(other.get_by_text("Saved", exact=True)).to_be_visible()

    owner = page.get_by_label("Owner of")  # This tab has not seen the other's change.
    owner.fill("Third")
    owner.press("Enter")
    expect(page.get_by_text("Press Enter to try again")).to_be_visible()
    expect(owner).to_have_value("Third")
    owner.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    page.reload()
    expect(owner).to_have_value("Third")


def test_a_mistyped_label_keeps_the_ticks_and_all_matching_are_counted(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, runs([7] * 70)))
    go(page, "Runs")
    page.get_by_label("Select day-69").check()
    page.get_by_label("Label to set").fill("commit c1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("is not a label")).to_be_visible()
    expect(page.get_by_text("1 selected")).to_be_visible()
    page.get_by_label("All 70 matching").check()
    expect(page.get_by_text("All 70 selected")).to_be_visible()
    page.get_by_label("Select day-68").uncheck()
    expect(page.get_by_text("49 selected")).to_be_visible()
    page.get_by_label("Case to set").fill("kelp")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The case of 49 runs is now “kelp”")).to_be_visible()


def test_starting_from_another_judge_keeps_what_was_typed(page, tmp_path):
    upload_folder(page, samples.session(tmp_path / "kelp"))
    page.get_by_role("table").get_by_role("link", name="kelp").first.click()
    page.get_by_text("Judge it").click()
    page.get_by_role("link", name="By hand, from this run").click()
    page.wait_for_load_state()
    page.get_by_role("group", name="Coverage").get_by_label("Evidence").fill("My own words.")
    page.get_by_role("link", name="From Rules").click()
    expect(page.get_by_role("link", name="From Rules")).to_have_attribute("aria-current", "true")
    expect(page.get_by_role("group", name="Coverage").get_by_label("Evidence")).to_have_value("My own words.")
    expect(page.get_by_role("group", name="Infrastructure").get_by_label("Evidence")).to_have_value(re.compile("file"))


def test_a_reload_makes_no_second_token_and_revoking_asks_first(page):
    go(page, "Tokens")
    page.get_by_label("What it is for").fill("Nightly")
    page.get_by_role("button", name="Create token").click()
    expect(page.locator("#secret")).to_be_visible()
    page.wait_for_load_state()
    page.reload()
    for answer, left in (("Cancel", 1), ("Revoke", 0)):
        page.get_by_role("button", name="Revoke Nightly").click()
        page.get_by_role("dialog", name="Revoke the token").get_by_role("button", name=answer).click()
        expect(page.get_by_role("button", name="Revoke Nightly")).to_have_count(left)
    expect(page.get_by_text("The token “Nightly” is revoked.")).to_be_visible()


def test_the_search_box_by_keyboard(page):
    page.goto(f"{DEMO}trends/")
    page.keyboard.press("Control+k")
    page.keyboard.press("Escape")
    expect(page.locator("#search")).to_be_hidden()
    page.keyboard.press("/")
    page.keyboard.type("commit=91c6e08 sódium")
    expect(page.locator("#search .found a")).to_have_count(3)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="sodium-batteries-37", level=1)).to_be_visible()


def test_the_label_picker_searches_and_applies_only_a_whole_label(page):
    page.goto(f"{DEMO}runs/?rubric=reflect")
    picker = page.get_by_role("combobox", name="Label", exact=True)
    picker.press_sequentially("91c")
    expect(page.locator("#label-options option")).to_have_count(1)
    assert "label=" not in page.url
    picker.press("Enter")
    expect(picker).to_have_value("commit=91c6e08")
    expect(page.locator("#results tbody tr")).to_have_count(15)


def test_on_a_phone_what_is_urgent_shows(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, runs([7], recommendations=["Shorten the brief"])))
    go(page, "Recommendations")
    page.get_by_role("link", name="Shorten the brief").click()
    page.get_by_label("Priority").select_option(label="Urgent")
    page.get_by_label("Due").fill("2020-01-01")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    go(page, "Recommendations")
    page.get_by_role("link", name="Table").click()
    page.set_viewport_size({"width": 375, "height": 800})
    for word in ("Urgent", "Overdue"):
        expect(page.locator("table .flag", has_text=word)).to_be_visible()
