"""Every page, empty and full of awkward names, in both themes and at three widths."""

import pytest
from django.template.loader import render_to_string
from django.urls import include, path, reverse
from playwright.sync_api import expect

from evalsite import urls
from evalsite.runtime import outages
from tests.browser import routes
from tests.browser.flaws import flaws

HOME = f"/p/{routes.FULL}/"
SIGNED_OUT = {"sign-in", "forgotten", "join", "reset"}
OWN_TEST = {"first-account", "api-docs"}


@pytest.mark.parametrize("name", [name for name in routes.pages() if name not in OWN_TEST])
def test_a_page_has_no_flaw(site, name):
    page, found = site.stranger if name in SIGNED_OUT else site.admin, []
    for address in routes.addresses(name, site.examples):
        assert page.goto(address).ok or "/used/" in address
        assert name == "sign-in" or "/sign-in/" not in page.url
        page.evaluate("() => document.querySelectorAll('main details:not(.menu)').forEach((one) => (one.open = true))")
        found += [f"{address}, {flaw}" for flaw in flaws(page)]
    assert not found, "\n".join(found)


def test_the_first_account(site):
    expect(site.first.get_by_role("heading", name="Create the first account")).to_be_visible()
    assert flaws(site.first) == []


def test_the_api_reference_with_a_route_open(site):
    site.stranger.goto(reverse("api-docs"))
    site.stranger.get_by_text("Change Project").click()
    site.stranger.get_by_role("button", name="Try it out").click()
    assert flaws(site.stranger) == []


def test_an_invitation_opened_by_someone_with_a_long_name(site):
    site.admin.goto(next(address for address in site.examples["join"] if "/used/" not in address))
    expect(site.admin.get_by_role("button", name="Join as")).to_be_visible()
    assert flaws(site.admin) == []


def test_someone_in_no_project(site):
    site.outsider.goto("/")
    expect(site.outsider.get_by_role("heading", name="You are in no project yet")).to_be_visible()
    assert flaws(site.outsider) == []


@pytest.mark.parametrize("address", ["recommendations/?view=table", "bugs/"])
def test_what_a_viewer_sees_in_place_of_controls(site, address):
    assert site.viewer.goto(HOME + address).ok
    assert flaws(site.viewer) == []


def test_the_upload_dialog(site):
    site.admin.goto(f"/p/{routes.EMPTY}/")
    site.admin.locator("#upload-dialog").evaluate("(dialog) => dialog.showModal()")
    assert flaws(site.admin) == []


def test_a_wrong_password_and_then_the_lockout(site):
    page = site.stranger
    for attempt in range(5):
        page.goto(reverse("sign-in"))
        page.get_by_label("Username").fill("nobody")
        page.get_by_label("Password").fill("mistyped")
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()
        if attempt in (0, 4):
            expect(page.get_by_text("Too many tries") if attempt else page.get_by_role("alert")).to_be_visible()
            assert flaws(page) == []


@pytest.mark.parametrize(
    ("address", "status"), [(f"runs/?{'q&' * 1001}", 400), ("settings/members/", 403), ("runs/0/", 404)], ids=range(3)
)
def test_a_refusal(site, address, status):
    assert site.viewer.goto(HOME + address).status == status
    expect(site.viewer.get_by_text(f"Error {status}")).to_be_visible()
    assert flaws(site.viewer) == []


def test_an_expired_form(site):
    site.stranger.goto(reverse("sign-in"))
    site.stranger.context.clear_cookies()
    with site.stranger.expect_navigation():
        site.stranger.locator("form").evaluate("(form) => form.submit()")
    expect(site.stranger.get_by_role("heading", name="This form has expired")).to_be_visible()
    assert flaws(site.stranger) == []


@pytest.mark.parametrize("status", [500, 503])
def test_a_fault_of_the_server(site, status):
    """A sound server cannot be made to send these, so they are rendered here."""
    html = render_to_string(f"{status}.html", {"status": status, "message": outages.NO_DATABASE})
    site.stranger.route("/fault", lambda route: route.fulfill(body=html, content_type="text/html"), times=1)
    site.stranger.goto("/fault")
    expect(site.stranger.get_by_text(f"Error {status}")).to_have_css("font-weight", "600")
    assert flaws(site.stranger) == []


@pytest.mark.parametrize("name", sorted(routes.ONLY_POSTED))
def test_a_route_left_out_as_only_posted_shows_no_page(site, name):
    arguments = {key: {"slug": routes.FULL, "pk": 1}[key] for key in routes.routes()[name]}
    assert site.admin.request.get(reverse(name, kwargs=arguments), max_redirects=0).status in (302, 405)


def test_a_new_route_cannot_be_left_out(settings):
    added = [path("plain/", urls.healthz, name="plain"), path("<int:pk>/", urls.healthz, name="detailed")]
    settings.ROOT_URLCONF = (*urls.urlpatterns, path("p/<str:slug>/new/", include(added)))
    assert {"plain", "detailed"} < set(routes.pages())
    assert routes.addresses("plain", {}) == [f"{HOME}new/plain/", f"/p/{routes.EMPTY}/new/plain/"]
    with pytest.raises(AssertionError, match="Give the route 'detailed' an example"):
        routes.addresses("detailed", {})


@pytest.mark.parametrize(
    ("html", "flaw"),
    [
        ("<button></button>", "light, 1200 px: button-name"),
        ("<p style='color: #222'>Lost in the dark</p>", "dark, 1200 px: color-contrast"),
        ("<p style='width: 450px'>Too wide for a phone</p>", "dark, 375 px: overflow"),
        (f"<p class='tight'>{'i' * 50}</p>", "in a wide font, 375 px: overflow"),
        (f"<div class='scroll tight' tabindex=0>{'wide ' * 60}</div>", "light, 1200 px: overflow"),
    ],
    ids=["unnamed", "dim", "wide", "font", "scrolling"],
)
def test_a_planted_flaw_is_found(site, html, flaw):
    site.admin.goto(reverse("project-new"))
    site.admin.locator("main form").evaluate("(form, html) => form.insertAdjacentHTML('beforeend', html)", html)
    assert flaws(site.admin)[0].startswith(flaw)
