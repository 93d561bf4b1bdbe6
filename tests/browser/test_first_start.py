"""The first page does not wait for the demo."""

from playwright.sync_api import expect

from tests import processes
from tests.browser.actions import create_first_account

WORK = "from evalsite.runtime import tasks; tasks.run_job(Job.objects.get(kind='demo').pk)"


def test_the_demo_fills_in_behind_the_first_page(tmp_path, browser):
    with processes.serve(tmp_path / "home", "--demo", "--workers", "0", waits=False) as server:
        page = browser.new_page()
        create_first_account(page, server)
        expect(page.get_by_text("The demo is waiting for a worker")).to_be_visible()
        assert processes.run(server.home, "shell", "--command", WORK).returncode == 0
        expect(page.get_by_role("link", name="All trends")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_count(0)
        page.close()
