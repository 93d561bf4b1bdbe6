from playwright.sync_api import expect

from tests import samples
from tests.browser.actions import go
from tests.judging.test_result import FILES


def test_an_invited_viewer_reads_an_analysis_that_was_evaluated_from_a_folder(browser, page, tmp_path):
    go(page, "Evaluate")
    page.get_by_role("link", name="Analysis").click()
    page.wait_for_load_state()
    page.get_by_label("Folder").set_input_files(samples.write(tmp_path / "plots", FILES))
    page.get_by_role("button", name="Evaluate").click()
    page.get_by_role("link", name="Details").click(timeout=90_000)
    expect(page.get_by_role("heading", name="Source reliability checks")).to_be_visible()
    run = page.url

    go(page, "Settings")
    page.get_by_role("link", name="Members").click()
    page.get_by_label("Role", exact=True).select_option(label="Viewer")
    page.get_by_role("button", name="Create link").click()
    with browser.new_context() as context:
        guest = context.new_page()
        guest.goto(page.locator("#secret").inner_text())
        guest.get_by_label("Username").fill("guest")
        guest.get_by_label("Password", exact=True).fill("a long phrase")
        guest.get_by_label("Password confirmation").fill("a long phrase")
        guest.get_by_role("button", name="Create account and join").click()
        expect(guest.get_by_role("heading", name="Overview")).to_be_visible()
        guest.goto(run)
        expect(guest.get_by_text("The code reads data/plots.csv").first).to_be_visible()
        expect(guest.get_by_role("link", name="Delete")).to_have_count(0)
        assert guest.goto(run.partition("/p/")[0] + "/p/synthetic-demo/").status == 404
