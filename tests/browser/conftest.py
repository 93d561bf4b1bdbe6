"""A real `evalsite serve` process, and a real Chromium signed in to it."""

import itertools
import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium, processes
from tests.browser.actions import create_first_account
from tests.browser.flaws import WIDE

expect.set_options(timeout=30_000)
_numbers = itertools.count(1)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with processes.serve(tmp_path_factory.mktemp("server") / "home", "--demo") as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.find())


@pytest.fixture(scope="package")
def signed_in(server, browser):
    page = browser.new_page()
    create_first_account(page, server)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    state = page.context.storage_state()
    page.close()
    return state


@pytest.fixture(scope="package")
def bare_site(tmp_path_factory):
    with processes.serve(tmp_path_factory.mktemp("site") / "home") as running:
        yield running


@pytest.fixture(scope="package")
def site(bare_site, browser):
    """A server with awkward names, and a tab for each kind of visitor."""
    tabs = {
        role: browser.new_page(base_url=bare_site.url, viewport={"width": WIDE, "height": 900})
        for role in ("admin", "viewer", "outsider", "stranger", "first")
    }
    tabs["first"].goto(bare_site.welcome)  # The link stops working with the first account.
    code = "from tests.browser.awkward import fill; fill()"
    filled = processes.run(bare_site.home, "shell", "--verbosity", "0", "--command", code)
    assert filled.returncode == 0, filled.stderr
    made = json.loads(filled.stdout)
    for role, key in made["sessions"].items():
        tabs[role].context.add_cookies([{"name": "evalsite_session", "value": key, "url": bare_site.url}])
    yield SimpleNamespace(examples=made["examples"], **tabs)
    for tab in tabs.values():
        tab.close()


@pytest.fixture
def page(server, browser, signed_in):
    """Starts in a new, empty project. Every test must end with a clean console and no outside request."""
    context = browser.new_context(base_url=server.url, storage_state=signed_in, viewport={"width": 1400, "height": 900})
    page, noise = context.new_page(), []
    page.on("console", lambda message: message.type in ("error", "warning") and noise.append(message.text))
    page.on("pageerror", lambda error: noise.append(str(error)))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith((server.url, "data:")) or noise.append(request.url))
    page.goto("/projects/new/")
    page.get_by_label("Name", exact=True).fill(f"project-{next(_numbers)}")
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()
    yield page
    context.close()
    assert noise == []
