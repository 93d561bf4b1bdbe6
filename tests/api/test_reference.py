from playwright.sync_api import expect, sync_playwright

from tests import chromium, processes


def test_the_page_makes_a_request_with_nothing_from_outside_and_nothing_blocked(tmp_path):
    with processes.serve(tmp_path / "home", EVALSITE_SIMILARITY="tfidf") as server, sync_playwright() as playwright:
        token = processes.run(server.home, "token", "create", "ann", "--project", "kelp", "--role", "viewer").stdout
        page, noise = playwright.chromium.launch(executable_path=chromium.find()).new_page(), []
        page.set_default_timeout(90_000)
        page.on("console", lambda message: message.type in ("error", "warning") and noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(str(error)))
        page.on("request", lambda request: request.url.startswith((server.url, "data:")) or noise.append(request.url))
        assert "script-src 'self';" in page.goto(f"{server.url}/api/v1/docs").headers["content-security-policy"]
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator(".auth-container input").fill(token.strip())
        page.locator(".auth-container .authorize").click()
        page.locator(".auth-container .btn-done").click()
        page.get_by_text("List Projects").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"slug": "kelp"', timeout=90_000)
        assert noise == []
