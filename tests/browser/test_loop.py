import re

from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import chart_points, click_point, go, upload_folder
from tests.loop.helpers import runs

ADVICE = {"title": "Check each download", "file": "scripts/fetch.py", "metric_to_watch": "sources_orphaned"}
WORDINGS = ("{} downloaded sources have no file on disk.", "Files for {} downloaded sources are missing from disk.")


def test_from_a_drop_to_a_fix_that_worked(page, tmp_path):
    def upload(commit, files):
        assert upload_folder(page, samples.write(tmp_path / commit, files), Commit=commit)["created"] == len(files)

    upload("sound", runs([7.8] * 14, metrics={"sources_orphaned": 0}))
    faults = {"metrics": lambda n: {"sources_orphaned": n - 9}, "bugs": lambda n: [WORDINGS[n % 2].format(n - 9)]}
    upload("broken", runs([5.2] * 10, 14, recommendations=[ADVICE], **faults))

    go(page, "Overview")
    page.get_by_role("link", name="overall fell from 7.8 to 5.2").click()
    expect(page.get_by_role("link", name="sound → broken")).to_be_visible()
    page.get_by_role("link", name="Compare the runs on each side").click()
    expect(page.get_by_role("row", name="sources_orphaned")).to_contain_text("+5 worse")
    expect(page.get_by_role("row", name="downloaded sources")).to_contain_text("New")

    go(page, "Bugs")
    page.get_by_role("link", name="Triage repeats").click()
    page.wait_for_load_state()
    for key, result in (("m", "Merged into"), ("u", "The merge is undone"), ("m", "Merged into")):
        expect(page.locator(f"[data-key='{key}']")).to_be_visible()  # A worker may still be comparing the bugs.
        page.keyboard.press(key)
        expect(page.locator("#messages").get_by_text(result)).to_be_visible()
        page.wait_for_load_state()
    go(page, "Bugs")
    expect(page.get_by_text("10 confirmed")).to_be_visible()

    go(page, "Recommendations")
    page.get_by_label("Owner of").fill("Test owner")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved")).to_be_visible()
    page.get_by_role("link", name=ADVICE["title"]).click()
    expect(page.get_by_label("Owner")).to_have_value("Test owner")
    page.get_by_label("Status").select_option("shipped")
    page.get_by_label("Date of the fix").fill("2026-01-24T20:00")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#verdict")).to_contain_text("Too few runs")

    upload("mended", runs([7.9] * 4, 24, metrics={"sources_orphaned": 0}))
    go(page, "Overview")
    page.locator("#attention").get_by_role("link", name=ADVICE["title"]).click()
    expect(page.locator("#verdict")).to_contain_text("Improved")
    expect(chart_points(page)).to_have_count(14)


def test_picking_runs_on_a_chart(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, runs([8, 6, 4])))
    go(page, "Trends")
    page.get_by_role("button", name="Pick runs to compare").click()
    for count, index in enumerate((2, 0), 1):
        page.wait_for_timeout(400)  # Plotly takes quicker clicks for a double click.
        click_point(page, chart_points(page).nth(index))
        expect(page.get_by_text(f"{count} picked")).to_be_visible()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator("a.stat")).to_have_text([re.compile("day-0"), re.compile("day-2")])


def test_the_board_and_the_table(page, tmp_path):
    upload_folder(page, samples.write(tmp_path, runs([8], recommendations=[ADVICE, "Shorten the brief"])))
    go(page, "People")
    page.get_by_label("Files", exact=True).fill("scripts/*")
    page.get_by_label("Go to").fill("Scripts owner")
    page.get_by_role("button", name="Add rule").click()
    go(page, "Recommendations")
    card = page.locator("article", has_text=ADVICE["title"])
    card.drag_to(page.get_by_role("region", name="Accepted"), source_position={"x": 4, "y": 4})
    expect(page.get_by_role("region", name="Accepted")).to_contain_text(ADVICE["title"])

    page.get_by_role("link", name="Table").click()
    page.get_by_role("button", name="Assign Scripts owner").click()
    expect(page.get_by_label(f"Owner of {ADVICE['title']}")).to_have_value("Scripts owner")
    page.get_by_label("Owner of Shorten").fill("Second owner")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Saved")).to_have_count(2)
    expect(page.get_by_label("Owner of Shorten")).to_have_value("Second owner")
    page.get_by_label("Select every").check()
    page.get_by_label("Owner for those ticked").fill("admin")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text("2 items changed")).to_be_visible()
    go(page, "My work")
    expect(page.locator("li.item")).to_have_count(2)
