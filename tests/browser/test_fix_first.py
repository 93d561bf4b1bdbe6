from playwright.sync_api import expect

from tests.browser.actions import go, upload_folder
from tests.problems.helpers import FOUR_WAYS, advice, bug, session_losing_files

CHANGES = ("Check each download", "Write before marking", "Reconcile rows with files", "Make saving atomic")


def test_one_fault_in_four_wordings_leads_and_is_assigned_and_shipped_from_there(page, tmp_path):
    for number, (texts, title) in enumerate(zip(FOUR_WAYS, CHANGES, strict=True)):
        said = {"bugs": [bug(*texts)], "recommendations": [advice(title, "sources_orphaned should fall to 0")]}
        session_losing_files(tmp_path / f"session-{number}", number, **said)
    upload_folder(page, tmp_path)
    go(page, "Overview")
    top = page.locator("#fix-first li").first
    for words in (FOUR_WAYS[0][0], "4 of 4", "fetch.py", CHANGES[0]):
        expect(top).to_contain_text(words)
    expect(top.get_by_role("img", name="sources_orphaned, oldest run first: 1, 1, 1, 1")).to_be_visible()
    expect(page.locator("#fix-first li", has_text="sources_orphaned")).to_have_count(1)

    top.get_by_label("Owner of").fill("Test owner")
    page.keyboard.press("Enter")
    expect(top.get_by_text("Saved")).to_be_visible()
    top.get_by_role("button", name="Mark shipped").click()
    expect(page.get_by_text(f"“{CHANGES[0]}” is now shipped.")).to_be_visible()
    expect(top).not_to_contain_text(FOUR_WAYS[0][0])

    go(page, "Fix first")
    covered = page.locator("h3:text('May be covered') + ol li")
    covered.get_by_role("button", name="Resolve 5 bugs").click()
    expect(page.get_by_text("5 items changed")).to_be_visible()
    covered.locator("a.title").click()
    expect(page.locator("#members li", has_text=CHANGES[0])).to_contain_text("Test owner")
    page.get_by_role("button", name=f"Move out: {CHANGES[1]}").click()
    expect(page.locator("#members li", has_text=CHANGES[1])).to_have_count(0)
    options = page.get_by_label("to move in")
    options.select_option(options.locator("option", has_text=CHANGES[1]).get_attribute("value"))
    page.get_by_role("button", name="Move in").click()
    expect(page.locator("#members li", has_text=CHANGES[1])).to_contain_text("May be covered")
